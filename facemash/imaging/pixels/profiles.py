"""ICC profiles for pictures that name their colour space instead of embedding it."""

import functools
import math
import struct
from collections.abc import Callable

# Red, green and blue in XYZ, adapted to D50 as ICC requires.
_Primaries = tuple[tuple[float, float, float], ...]
_SRGB = ((0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410))
_P3 = ((0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407))
_BT2020 = ((0.67348, 0.27904, -0.00194), (0.16566, 0.67534, 0.02998), (0.12505, 0.04561, 0.79684))
_ADOBE = ((0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457))
_D50 = (0.9642, 1.0, 0.8249)

_CURVE_POINTS = 1024
_HDR_WHITE_NITS = 203  # ITU-R BT.2408
_HIGHLIGHT_KNEE = 0.6


def _srgb_curve(signal: float) -> float:
    return signal / 12.92 if signal <= 0.04045 else math.pow((signal + 0.055) / 1.055, 2.4)


def _pq_curve(signal: float) -> float:
    root = math.pow(signal, 1 / 78.84375)
    ratio = max(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return _tone_mapped(10_000 * math.pow(ratio, 1 / 0.1593017578125))


def _hlg_curve(signal: float) -> float:
    if signal <= 0.5:
        scene = signal**2 / 3
    else:
        scene = (math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return _tone_mapped(1000 * math.pow(scene, 1.2))


def _tone_mapped(nits: float) -> float:
    """Keep shadows and mid-tones as they are, and roll the highlights off towards white."""
    light = nits / _HDR_WHITE_NITS
    if light <= _HIGHLIGHT_KNEE:
        return light
    room, excess = 1 - _HIGHLIGHT_KNEE, light - _HIGHLIGHT_KNEE
    return _HIGHLIGHT_KNEE + room * excess / (excess + room)


# The code points of ITU-T H.273. The rest are close to sRGB, and browsers show them as that.
_CODED_PRIMARIES = {9: _BT2020, 11: _P3, 12: _P3}
_CODED_CURVES: dict[int, Callable[[float], float]] = {
    8: lambda signal: signal,
    16: _pq_curve,
    18: _hlg_curve,
}


@functools.lru_cache(maxsize=16)
def coded_profile(primaries: int, transfer: int) -> bytes | None:
    """The profile for the numbers in an `nclx` box or a `cICP` chunk; None for sRGB."""
    if primaries not in _CODED_PRIMARIES and transfer not in _CODED_CURVES:
        return None
    return _matrix_profile(
        _CODED_PRIMARIES.get(primaries, _SRGB), _CODED_CURVES.get(transfer, _srgb_curve)
    )


@functools.lru_cache(maxsize=16)
def gamma_profile(gamma: float) -> bytes | None:
    """The profile for a PNG's `gAMA` chunk; None if it stands for sRGB, or is nonsense."""
    if abs(gamma * 2.2 - 1) < 0.05 or not 0.1 <= gamma <= 10:
        return None
    return _matrix_profile(_SRGB, lambda signal: math.pow(signal, 1 / gamma))


@functools.cache
def adobe_rgb_profile() -> bytes:
    return _matrix_profile(_ADOBE, lambda signal: math.pow(signal, 563 / 256))


def _matrix_profile(primaries: _Primaries, curve: Callable[[float], float]) -> bytes:
    points = [round(65535 * curve(step / (_CURVE_POINTS - 1))) for step in range(_CURVE_POINTS)]
    curve_tag = struct.pack(f">4s4xI{_CURVE_POINTS}H", b"curv", _CURVE_POINTS, *points)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed_point(_D50)}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed_point(primary)
        tags[channel + b"TRC"] = curve_tag

    table, body = struct.pack(">I", len(tags)), b""
    body_start = 128 + 4 + 12 * len(tags)
    for name, tag in tags.items():
        table += struct.pack(">4sII", name, body_start + len(body), len(tag))
        body += tag
    header = struct.pack(
        ">I4xI12s12x4s28x12s48x",
        body_start + len(body),
        0x02100000,
        b"mntrRGB XYZ ",
        b"acsp",
        _fixed_point(_D50),
    )
    return header + table + body


def _fixed_point(xyz: tuple[float, float, float]) -> bytes:
    return struct.pack(">3i", *(round(value * 65536) for value in xyz))
