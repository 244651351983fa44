"""The peer of `measure`: the loss in 21 thirds between two WAV files, by scipy."""

import math
import sys

NOT_INSTALLED = 77

try:
    from scipy.io import wavfile  # type: ignore
    from scipy.signal import butter, sosfilt  # type: ignore
except ImportError:
    sys.exit(NOT_INSTALLED)


def band_energies(path: str) -> list[float]:
    """From 50 Hz to 5 kHz, through Butterworth band-passes of order 6."""
    rate_hz, samples = wavfile.read(path)
    energies = []
    for band in range(17, 38):
        edges_hz = [10 ** ((band + side) / 10) for side in (-0.5, 0.5)]
        passed = sosfilt(butter(6, edges_hz, "bandpass", fs=rate_hz, output="sos"), samples)
        energies.append(float(passed @ passed))
    return energies


for dry, wet in zip(band_energies(sys.argv[1]), band_energies(sys.argv[2])):
    print(f"{10 * math.log10(dry / wet):.2f}")
