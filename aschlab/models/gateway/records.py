"""A reply as the journal holds it. First use reads it back too, so a replay cannot differ."""

import base64
import struct
from typing import Any

from aschlab.models.backend import Kind, Reply


def to_record(kind: Kind, reply: Reply) -> dict[str, Any]:
    if kind == "embed":
        packed = (struct.pack(f"<{len(vector)}f", *vector) for vector in reply.vectors)
        return {"vectors": [base64.b64encode(one).decode() for one in packed], "served_by": reply.served_by}
    called = {"calls": reply.calls, "whole": reply.whole} if reply.calls else {}
    return (
        called
        | {
            "text": reply.text.encode(errors="replace").decode(),  # half a surrogate pair fits in no table
            "reasoning": reply.reasoning.encode(errors="replace").decode(),
            "finish": reply.finish,
            "logprobs": reply.logprobs,
            "served_by": reply.served_by,
            "tokens": [reply.input_tokens, reply.output_tokens],
        }
        | ({"reasoning_tokens": reply.reasoning_tokens} if reply.reasoning_tokens else {})
    )


def from_record(record: dict[str, Any]) -> Reply:
    """Rebuild a reply. Its request and its cost are in the journal's `Call` instead."""
    read, written = record.get("tokens") or (None, None)
    return Reply(
        text=record.get("text", ""),
        reasoning=record.get("reasoning", ""),
        finish=record.get("finish", "stop"),
        logprobs=list(record.get("logprobs", ())),
        vectors=[unpack_vector(vector) for vector in record.get("vectors", ())],
        served_by=record.get("served_by", ""),
        input_tokens=read,
        output_tokens=written,
        reasoning_tokens=record.get("reasoning_tokens", 0),
        calls=record.get("calls", []),
        whole=record.get("whole", {}),
    )


def unpack_vector(packed: str) -> list[float]:
    """Little-endian 32-bit floats in base64."""
    data = base64.b64decode(packed)
    return list(struct.unpack(f"<{len(data) // 4}f", data))
