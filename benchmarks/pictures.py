"""What one picture costs the web server: `python benchmarks/pictures.py`. Peak memory is measured on Linux only."""

import io
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scratch import django_on_sqlite

SIZES = {"12 megapixels": (4032, 3024), "49 megapixels": (8064, 6048), "54 megapixels, refused": (9000, 6000)}


def sideways_photo(size: tuple[int, int]) -> bytes:
    """Blurred noise, which compresses about as a photo does."""
    from PIL import ExifTags, Image

    bands = [Image.effect_noise((size[0] // 4, size[1] // 4), 40).resize(size) for _ in range(3)]
    exif, saved = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.merge("RGB", bands).save(saved, "JPEG", quality=80, exif=exif)
    return saved.getvalue()


def peak_megabytes() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def measure(content: bytes) -> str:
    with django_on_sqlite():
        from conversations.files.judging import judge
        from slots.platform.refusals import Refused

        judge(sideways_photo((64, 64)))  # loads the libraries
        before, start = peak_megabytes(), time.process_time()
        try:
            kept = len(judge(content).content)
        except Refused:
            kept = 0
        cost = f"{(time.process_time() - start) * 1000:.0f} ms of CPU, peak +{peak_megabytes() - before} MB"
        return f"{len(content) / 2**20:.1f} MB sent, {kept / 2**20:.1f} MB kept, {cost}"


if __name__ == "__main__":
    for name, size in SIZES.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            print(f"{name}: {fresh.submit(measure, sideways_photo(size)).result()}")
