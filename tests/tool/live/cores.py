"""Core files made by hand, so that every machine can test the reader."""
import struct

PT_LOAD, PT_NOTE, NT_PRPSINFO, NT_FILE = 1, 4, 3, 0x46494c45


def note(kind, value):
    return struct.pack("<III8s", 5, len(value), kind, b"CORE") + value + bytes(-len(value) % 4)


def core(regions, pid=0, files=()):
    """`regions` are (address, bytes), and `files` are (address, path)."""
    table = b"".join(struct.pack("<QQQ", address, address + 4096, 0) for address, _ in files)
    paths = b"".join(bytes(path) + b"\0" for _, path in files)
    notes = note(NT_PRPSINFO, struct.pack("<24xI108x", pid))
    notes += note(NT_FILE, struct.pack("<QQ", len(files), 4096) + table + paths)
    segments = [(PT_NOTE, 0, notes)] + [(PT_LOAD, address, data) for address, data in regions]
    head = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56, len(segments), 0, 0, 0)
    offset = 64 + 56 * len(segments)
    for kind, address, data in segments:
        head += struct.pack("<IIQQQQQQ", kind, 6, offset, address, 0, len(data), len(data), 1)
        offset += len(data)
    return head + b"".join(data for _, _, data in segments)
