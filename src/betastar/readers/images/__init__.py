"""From folders or arrays to a test set of images, and from each image to its pixels.

1. `inputs` makes an `ImageSet`, which pairs the images and leaves them unread. It comes from `stacks` of
   arrays, or from `folders`: their `listing`, the `layouts` of known data sets, and the `pairing` of names.
2. Counting then reads one image at a time. `pixels` has a decoder in `rasters` open it, and gives a mask or
   a map, with `colours` as numbers. COCO's and LabelMe's objects are drawn by `shapes`.
"""
