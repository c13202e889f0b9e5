"""What masks and maps share: from the marks on each image to a count table for each unit.

`counter` leads, and has the `workers` take each image through steps 1 to 4:

1. `image` opens it: the truth, and each method's file.
2. Each folder's `legend` says which values are marks, and gives those as runs of pixels.
3. `matching` compares each method's blobs with the defects.
4. `counts` keeps the numbers. Its `ImageCounts.units` defines TP, FP and FN by image, by pixel and by defect.
5. `values` holds what all the masks contained against the legends, and may stop the run.
6. `counter` makes the tables. `closeups` and `false_blobs` open some images again, if a report asks.
"""
