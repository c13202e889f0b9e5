import struct
import zlib

import nibabel
import numpy as np
import pytest
from naive_masks import drawn
from PIL import Image

from betastar import InputError
from betastar.readers import images
from betastar.readers.colours import parse
from betastar.readers.images import Picture, read_map, read_mask

MARKS = drawn("##.. .#.. ...#") > 0
WHITE = Image.fromarray(MARKS).convert("L")


def at(path):
    return Picture(str(path), str(path))


def values(path):
    mask = read_mask(at(path))
    return mask.values.repeat(np.diff(mask.edges)).reshape(mask.shape)


def painted(mark, background):
    return Image.fromarray(np.where(MARKS[..., None], np.uint8(mark), np.uint8(background)))


def paletted(*palette, **info):
    image = Image.fromarray(np.uint8(~MARKS))
    image.putpalette(palette)
    image.info.update(info)
    return image


def png(width, height, depth, colour_type, rows):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(
    ("name", "image", "mark"),
    [
        *((f"a.{suffix}", WHITE, 255) for suffix in ("png", "PNG", "bmp", "tif", "gif", "pgm")),
        *((f"a.{suffix}", WHITE.convert("1"), 255) for suffix in ("png", "bmp", "tiff", "pbm")),
        *(("a.png", WHITE.convert(mode), 255) for mode in ("LA", "RGB", "RGBA", "P")),
        ("a.tif", WHITE.convert("CMYK"), 255),
        ("a.png", painted([255, 0, 0], [0, 0, 0]), "255,0,0"),
        ("a.png", painted([0, 0, 1, 255], [0, 0, 0, 255]), "#000001"),
        ("a.png", painted([255, 255], [255, 0]), 255),
        ("a.png", painted([9, 200, 9, 255], [255, 255, 255, 0]), "9,200,9"),
        ("a.bmp", paletted(255, 255, 255, 0, 0, 0), 255),
        ("a.png", paletted(128, 0, 0, 255, 255, 255, transparency=1), "128,0,0"),
        ("a.png", Image.fromarray(MARKS * np.uint16(256)), 256),
        ("a.tif", Image.fromarray((MARKS * 1).astype(">u2")), 1),
        ("a.tif", Image.fromarray(MARKS * np.int32(-70000)), -70000),
        ("a.tif", Image.fromarray(MARKS * np.float32(0.25)), 0.25),
    ],
)
def test_a_file_means_what_it_shows(tmp_path, name, image, mark):
    image.save(tmp_path / name)
    assert np.array_equal(values(tmp_path / name), MARKS * parse(mark))


@pytest.mark.parametrize("colour", [[255], [255, 255, 255], [255, 0, 0]])
def test_a_jpeg_is_cut_at_mid_grey(tmp_path, colour):
    marks = np.kron(MARKS, np.ones((10, 10), bool))
    Image.fromarray((marks[..., None] * np.uint8(colour)).squeeze()).save(tmp_path / "a.jpg", subsampling=0)
    assert np.array_equal(values(tmp_path / "a.jpg"), marks * 255)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_an_exif_rotation_applies_once(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    WHITE.rotate(90, expand=True).save(
        tmp_path / f"a.{suffix}", exif=exif, **{"quality": 100} if suffix == "jpg" else {}
    )
    assert np.array_equal(values(tmp_path / f"a.{suffix}"), MARKS * 255)


def test_volumes(tmp_path):
    volume = np.uint8([MARKS, ~MARKS]) * 255
    Image.fromarray(volume[0]).save(
        tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(volume[1])]
    )
    nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), tmp_path / "a.nii.gz")
    np.save(tmp_path / "a.npy", np.asfortranarray(volume[None]))
    for name in ("a.tif", "a.nii.gz", "a.npy"):
        assert np.array_equal(values(tmp_path / name), volume)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int32", "float32"])
def test_scores_are_not_rescaled(tmp_path, dtype):
    scores = (np.arange(12).reshape(3, 4) * 1000.5 % 70000).astype(np.int64).astype(dtype)
    Image.fromarray(scores).save(tmp_path / "a.tif")
    found = read_map(at(tmp_path / "a.tif"))
    assert (found.dtype, found.tolist()) == (scores.dtype, scores.tolist())


def test_a_map_may_be_grey_in_rgb_but_not_a_heat_map(tmp_path):
    painted([7, 7, 7], [2, 2, 2]).save(tmp_path / "grey.png")
    painted([255, 0, 0], [0, 0, 255]).save(tmp_path / "heat.png")
    assert np.array_equal(read_map(at(tmp_path / "grey.png")), 2 + 5 * MARKS)
    with pytest.raises(InputError, match="in colour"):
        read_map(at(tmp_path / "heat.png"))


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.png", lambda path: path.write_bytes(b""), "damaged"),
        ("a.png", lambda path: path.write_bytes(png(50, 50, 8, 0, bytes(range(4)) * 638)[:50]), "truncated"),
        ("a.png", lambda path: path.write_bytes(png(13_100, 13_100, 8, 0, b"")), "limit"),
        ("a.png", lambda path: path.write_bytes(png(90_000, 90_000, 8, 0, b"")), "limit"),
        ("a.png", lambda path: path.write_bytes(png(1, 1, 16, 2, b"\0\0\1\0\1\0\1")), "16-bit colour"),
        ("a.png", lambda path: path.write_bytes(png(1, 1, 16, 4, b"\0\0\1\xff\xff")), "16-bit colour"),
        ("a.png", painted([0, 0, 0, 255], [0, 0, 0, 0]).save, "transparent"),
        ("a.tif", lambda path: WHITE.save(path, save_all=True, append_images=[WHITE.reduce(2)]), "pages"),
        ("a.npy", lambda path: path.write_bytes(b"words"), "cannot be read"),
        ("a.npy", lambda path: np.save(path, np.array([{}])), "cannot be read"),
        ("a.npy", lambda path: np.save(path, np.array([["x"]])), "not an array of numbers"),
        ("a.npy", lambda path: np.save(path, np.ones((2, 2, 2, 2))), "one channel"),
        ("a.npy", lambda path: np.save(path, np.array([[0, np.nan]])), "NaN"),
        ("a.nii.gz", lambda path: path.write_bytes(b"words"), "cannot be read"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        values(tmp_path / name)


def test_a_volume_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        read_mask(Picture("huge", np.broadcast_to(np.uint8(0), (2, 2, images.MAX_VOXELS))))
