"""Writes each format as its instrument does. Positions are (frames, sensors, 3), NaN for a gap."""

import io
import json

import numpy as np
import soundfile
from scipy.io import savemat


def _lines(rows, delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows).encode()


def _carstens_columns(xyz):
    rest = np.broadcast_to([40.0, -20.0, 3.0, 0.0], (*xyz.shape[:2], 4))
    measured = ~np.isnan(xyz[..., :1])
    return np.where(measured, np.concatenate([xyz, rest], axis=2), 0).reshape(len(xyz), -1)


def ag501(xyz, rate):
    fields = f"NumberOfChannels={xyz.shape[1]}\nSamplingFrequencyHz={rate}\n"
    header = f"AG50xDATA_V003\n{128:08}\n{fields}".encode().ljust(128, b"\0")
    return header + _carstens_columns(xyz).astype("<f4").tobytes()


def ag500(xyz):
    unused = ((0, 0), (0, 12 - xyz.shape[1]), (0, 0))
    return _carstens_columns(np.pad(xyz, unused, constant_values=np.nan)).astype("<f4").tobytes()


def carstens_text(xyz, header=True):
    names = ("X", "Y", "Z", "phi", "theta", "RMS", "Extra")
    head = [[f"Ch{n + 1}_{name}" for n in range(xyz.shape[1]) for name in names]] if header else []
    return _lines([*head, *_carstens_columns(xyz).tolist()])


def _names(xyz, names=None):
    return names or [f"S{n + 1}" for n in range(xyz.shape[1])]


def _timed_rows(xyz, rate):
    return np.column_stack([np.arange(len(xyz)) / rate, xyz.reshape(len(xyz), -1)])


def named_table(xyz, rate, names=None):
    head = ["time", *(f"{name}_{axis}" for name in _names(xyz, names) for axis in "xyz")]
    rows = [["" if np.isnan(v) else v for v in row] for row in _timed_rows(xyz, rate).tolist()]
    return _lines([head, *rows], ",")


def est(xyz, rate, order="01", text=False, names=None):
    channels = [f"{name}_p{axis}" for name in _names(xyz, names) for axis in "xyz"]
    header = [
        "EST_File Track",
        f"DataType {'ascii' if text else 'binary'}",
        f"ByteOrder {order}",
        f"NumFrames {len(xyz)}",
        f"NumChannels {len(channels)}",
        "BreaksPresent true",
        *(f"Channel_{index} {name}" for index, name in enumerate(channels)),
        "EST_Header_End\n",
    ]
    rows = np.insert(_timed_rows(xyz, rate), 1, 1, axis=1)
    binary = rows.astype("<f4" if order == "01" else ">f4").tobytes()
    return "\n".join(header).encode() + (_lines(rows.tolist()) if text else binary)


def ndi_a(xyz, rate):
    """A lost tool keeps plausible numbers, and a blank column parts the control units."""
    rows = [["Wav Time"], *([frame / rate] for frame in range(len(xyz)))]
    for index, name in enumerate(_names(xyz)):
        gap = [" "] if index == 2 else []
        rows[0] += [*gap, name, "Frame", "State", "Q0", "Qx", "Qy", "Qz", "Tx", "Ty", "Tz"]
        for frame, position in enumerate(xyz[:, index]):
            state = "Out Of Volume" if np.isnan(position[0]) else "OK"
            shown = np.nan_to_num(position, nan=7.0).tolist()
            rows[frame + 1] += [*gap, name, frame, state, 1, 0, 0, 0, *shown]
    return _lines(rows)


def ndi_b(xyz, rate, numbers=None):
    rows = [["# AudioTime[s]", "MeasId", "WavId"], *([f / rate, f, f] for f in range(len(xyz)))]
    for index, number in enumerate(numbers or range(1, xyz.shape[1] + 1)):
        rows[0] += [f"Sensor {number} Id", f"Sensor {number} Status", "X[mm]", "Y[mm]", "Z[mm]"]
        rows[0] += ["Q0", "Qx", "Qy", "Qz"]
        for frame, position in enumerate(xyz[:, index]):
            values = [""] * 7 if np.isnan(position[0]) else [*position.tolist(), 1, 0, 0, 0]
            rows[frame + 1] += [index, "55.000000", *values]
    return _lines(rows)


def xrmb(xy):
    micrometres = np.nan_to_num(xy * 1000, nan=1e6).round().astype(int).reshape(len(xy), -1)
    return _lines([6866 * frame, *row] for frame, row in enumerate(micrometres.tolist(), 1))


def ssff(columns, rate, machine="IBM-PC", start=0.0):
    """`columns` maps a name to (frames, count) values."""
    order = "<" if machine == "IBM-PC" else ">"
    kinds = {"uint8": "BYTE", "int16": "SHORT", "float32": "FLOAT", "float64": "DOUBLE"}
    header = ["SSFF -- (c) SHLRC", f"Machine {machine}", f"Record_Freq {rate:e}"]
    header.append(f"Start_Time {start}")
    header += [f"Column {n} {kinds[v.dtype.name]} {v.shape[1]}" for n, v in columns.items()]
    layout = [(n, v.dtype.newbyteorder(order), v.shape[1:]) for n, v in columns.items()]
    records = np.zeros(len(next(iter(columns.values()))), layout)
    for name, values in columns.items():
        records[name] = values
    return "\n".join([*header, "-" * 17, ""]).encode() + records.tobytes()


def ssff_positions(xyz, rate, machine="IBM-PC", names=None):
    columns = {
        f"{name}_pos{axis}": xyz[:, sensor, place, None].astype(np.float32)
        for sensor, name in enumerate(_names(xyz, names))
        for place, axis in enumerate("xyz")
    }
    return ssff(columns, rate, machine)


def matlab(variables, compressed=True):
    file = io.BytesIO()
    savemat(file, variables, do_compression=compressed)
    return file.getvalue()


def mview(xyz, rate, names=None, audio=None, intervals=(), sentence=""):
    phones = np.array(
        [(label, [start, end]) for start, end, label in intervals], [("LABEL", "O"), ("OFFS", "O")]
    )
    signals = [(n, rate, xyz[:, i], [], []) for i, n in enumerate(_names(xyz, names))]
    if audio is not None:
        signals.insert(0, ("AUDIO", 16000, audio[:, None], phones, sentence))
    fields = [(name, "O") for name in ("NAME", "SRATE", "SIGNAL", "PHONES", "SENTENCE")]
    return matlab({"take": np.array(signals, fields)})


def epg_rows(on):
    """(frames, 8) bytes, back row first."""
    return np.packbits(on[:, ::-1], axis=2, bitorder="little")[..., 0]


def sound(samples, rate=16000, kind="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=kind)
    return file.getvalue()


def plain_lab(intervals, scale=1):
    return _lines(([start * scale, end * scale, label] for start, end, label in intervals), " ")


def htk_lab(intervals):
    rows = ([round(s * 1e7), round(e * 1e7), f"x^a-{label}+b=c@1_2"] for s, e, label in intervals)
    return _lines(rows, " ")


def xlabel(intervals):
    return b"signal take\nnfields 1\n#\n" + _lines(["", e, 125, x] for _, e, x in intervals)


def emu_annotation(intervals, rate=16000):
    items = [
        {
            "sampleStart": round(start * rate),
            "sampleDur": round(end * rate) - round(start * rate) - 1,
            "labels": [{"name": "Phonetic", "value": label}],
        }
        for start, end, label in intervals
    ]
    level = {"name": "Phonetic", "type": "SEGMENT", "items": items}
    return json.dumps({"sampleRate": rate, "levels": [level]}).encode()


def textgrid(tiers, form="long", encoding="utf-8"):
    """`tiers` maps a name to its intervals."""

    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    end = max(intervals[-1][1] for intervals in tiers.values())
    if form == "chronological":
        lines = ['"Praat chronological TextGrid text file"', f"0 {end} ! Time domain."]
        lines.append(f"{len(tiers)} ! Number of tiers.")
        lines += [f'"IntervalTier" {quoted(name)} 0 {end}' for name in tiers]
        entries = [(s, n, e, x) for n, own in enumerate(tiers.values(), 1) for s, e, x in own]
        lines += [f"! tier {n}:\n{n} {s} {e}\n   {quoted(x)}" for s, n, e, x in sorted(entries)]
        return "\n".join(lines).encode(encoding)
    pairs = [("xmin =", 0), ("xmax =", end), ("tiers?", "<exists>"), ("size =", len(tiers))]
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        pairs += [(f"item [{number}]:\nclass =", '"IntervalTier"'), ("name =", quoted(name))]
        pairs += [("xmin =", 0), ("xmax =", end), ("intervals: size =", len(intervals))]
        for index, (start, stop, label) in enumerate(intervals, 1):
            pairs += [(f"intervals [{index}]:\nxmin =", start), ("xmax =", stop)]
            pairs.append(("text =", quoted(label)))
    lines = [f"{key} {value} " if form == "long" else str(value) for key, value in pairs]
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    return (head + "\n".join(lines)).encode(encoding)
