"""A Llama-family network as ONNX graphs, cut open at each attention.

Between two attentions every token is on its own, so a stage takes the new tokens of all prompts as one
matrix, with no padding. Attention runs per prompt, on keys and values gathered from the cache.
"""

import os
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aschlab.models.backends.embedded.architecture import Architecture
from aschlab.models.backends.embedded.weights import Floats, Weights

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when onnxruntime is imported

import onnx
import onnxruntime
from onnxruntime import InferenceSession

onnxruntime.disable_telemetry_events()

HEADER = '<ir_version: 10, opset_import: ["": 23, "com.microsoft": 1]>'

# Digits run from -63 to 63 around a zero point of 64, so that two products never overflow AVX2's 16 bits.
_DIGITS = """
${x}_axis = Constant <value_ints = [1]> ()
${x}_most = Constant <value_float = 63.0> ()
${x}_base = Constant <value_float = 126.0> ()
${x}_least = Constant <value_float = 1e-30> ()
${x}_one = Constant <value_float = 1.0> ()
${x}_zero = Constant <value = uint8 {64}> ()
${x}_size = Abs (${x})
${x}_top = ReduceMax (${x}_size, ${x}_axis)
${x}_bound = Max (${x}_top, ${x}_least)
${x}_unit = Div (${x}_bound, ${x}_most)
${x}_0 = Div (${x}, ${x}_unit)
${x}_high = Round (${x}_0)
${x}_rest = Sub (${x}_0, ${x}_high)
${x}_1 = Mul (${x}_rest, ${x}_base)
${x}_middle = Round (${x}_1)
${x}_last = Sub (${x}_1, ${x}_middle)
${x}_low = Mul (${x}_last, ${x}_base)
${x}_all = Concat <axis = 0> (${x}_high, ${x}_middle, ${x}_low)
${x}_digits = QuantizeLinear (${x}_all, ${x}_one, ${x}_zero)
"""
_PRODUCT = """
${out}_whole = MatMulInteger (${x}_digits, ${rounded}, ${x}_zero)
${out}_parts = Cast <to = 1> (${out}_whole)
${out}_high, ${out}_middle, ${out}_low = Split <axis = 0, num_outputs = 3> (${out}_parts)
${out}_1 = Div (${out}_low, ${x}_base)
${out}_2 = Add (${out}_middle, ${out}_1)
${out}_3 = Div (${out}_2, ${x}_base)
${out}_4 = Add (${out}_high, ${out}_3)
${out}_5 = Mul (${out}_4, ${x}_unit)
${out} = Mul (${out}_5, ${scales})
"""


def open_session(model: bytes | str, weights: dict[str, NDArray[Any]] | None = None) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    # Each session has its own threads, which must not spin while the next one works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options.intra_op_num_threads = min(cores, 8)
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # each would keep its own peak
    options.log_severity_level = 3
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    return InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Graph:
    """Lines of ONNX's text format, and the weights that they name."""

    def __init__(self, shape: Architecture, weights: Weights) -> None:
        self._shape, self._source = shape, weights
        self._lines: list[str] = []
        self._digits: set[str] = set()  # the inputs that have been written as digits
        self._weights: dict[str, NDArray[Any]] = {}

    def add(self, *lines: str) -> None:
        self._lines += lines

    def weight(self, value: NDArray[Any]) -> str:
        self._weights[name := f"weight{len(self._weights)}"] = value
        return name

    def linear(self, out: str, x: str, module: str) -> None:
        matrix, biased = (
            self._source.take(f"{module}.weight"),
            module.rpartition(".")[2] in self._shape.biased,
        )
        bias = [self.weight(self._source.take(f"{module}.bias"))] if biased else []
        if self._shape.precision == "float32":
            self.add(f"{out} = Gemm <transB = 1> ({', '.join([x, self.weight(matrix), *bias])})")
        else:
            self._linear_in_int8(f"{out}_unbiased", x, matrix)
            self.add(f"{out} = Sum ({', '.join([f'{out}_unbiased', *bias])})")

    def _linear_in_int8(self, out: str, x: str, matrix: Floats) -> None:
        """Multiply by weights that are rounded to 8 bits, with a scale for each output.

        Each token's input is scaled by itself and written as three digits of 7 bits. The products of whole
        numbers are exact on any CPU, so no token's result depends on the others in its pass.
        """
        scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-30) / np.float32(127)
        matrix /= scales[:, None]
        rounded = self.weight(np.ascontiguousarray(np.rint(matrix, out=matrix).astype(np.int8).T))
        if x not in self._digits:
            self._digits.add(x)
            self.add(Template(_DIGITS).substitute(x=x))
        self.add(Template(_PRODUCT).substitute(x=x, out=out, rounded=rounded, scales=self.weight(scales)))

    def norm(self, out: str, x: str, module: str) -> None:
        scale = self.weight(self._source.take(f"{module}.weight"))
        self.add(f"{out} = RMSNormalization <epsilon = {self._shape.epsilon:e}> ({x}, {scale})")

    def reshape(self, out: str, x: str, *sizes: int) -> None:
        self.add(f"{out}_sizes = Constant <value_ints = {list(sizes)}> ()")
        self.add(f"{out} = Reshape ({x}, {out}_sizes)")

    def before_attention(self, x: str, layer: str) -> None:
        """Gives q, k and v, each [tokens, heads, head size]."""
        self.norm("normed", x, f"{layer}.input_layernorm")
        for part in "qkv":
            heads = self._shape.heads if part == "q" else self._shape.key_heads
            name = part if part == "v" else f"{part}_heads"
            self.linear(f"{part}_flat", "normed", f"{layer}.self_attn.{part}_proj")
            self.reshape(name, f"{part}_flat", -1, heads, self._shape.head_size)
            if part == "v":
                continue
            if self._shape.head_norms:
                self.norm(f"{part}_normed", name, f"{layer}.self_attn.{part}_norm")
                name = f"{part}_normed"
            self.add(
                f"{part}_low, {part}_high = Split <axis = 2, num_outputs = 2> ({name})",
                f"{part}_swapped = Concat <axis = 2> ({part}_high, {part}_low)",
                f"{part}_cos = Mul ({name}, cos)",
                f"{part}_sin = Mul ({part}_swapped, sin)",
                f"{part} = Add ({part}_cos, {part}_sin)",
            )

    def after_attention(self, layer: str) -> None:
        """Gives y, the layer's output."""
        self.linear("mixed", "attended", f"{layer}.self_attn.o_proj")
        self.add("middle = Add (x, mixed)")
        self.norm("middle_normed", "middle", f"{layer}.post_attention_layernorm")
        self.linear("gate", "middle_normed", f"{layer}.mlp.gate_proj")
        self.linear("up", "middle_normed", f"{layer}.mlp.up_proj")
        self.add("opening = Sigmoid (gate)", "silu = Mul (gate, opening)", "gated = Mul (silu, up)")
        self.linear("down", "gated", f"{layer}.mlp.down_proj")
        self.add("y = Add (middle, down)")

    def session(self, signature: str) -> InferenceSession:
        model = onnx.parser.parse_model("\n".join([HEADER, f"stage {signature} {{", *self._lines, "}"]))
        for name, weight in self._weights.items():
            tensor = model.graph.initializer.add(
                name=name, data_type=onnx.helper.np_dtype_to_tensor_dtype(weight.dtype)
            )
            tensor.dims.extend(weight.shape)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="memory")
        return open_session(model.SerializeToString(), self._weights)


def stage(shape: Architecture, weights: Weights, index: int) -> InferenceSession:
    """From the attention of layer `index - 1` to that of layer `index`; the last ends at the final norm."""
    graph = Graph(shape, weights)
    inputs = "float[T, W] x"
    if index == 0:
        graph.add("y = Identity (x)")
    else:
        inputs += ", float[T, A] attended"
        graph.after_attention(f"model.layers.{index - 1}")
    if index == shape.layers:
        graph.norm("final", "y", "model.norm")
        return graph.session(f"({inputs}) => (float[T, W] final)")
    graph.before_attention("y", f"model.layers.{index}")
    return graph.session(
        f"({inputs}, float[T, 1, D] cos, float[T, 1, D] sin)"
        " => (float[T, W] y, float[T, H, D] q, float[T, K, D] k, float[T, K, D] v)"
    )


def attention(shape: Architecture, weights: Weights) -> InferenceSession:
    """One prompt's new tokens attend to its slots. Heads that share keys are stacked into one product."""
    graph = Graph(shape, weights)
    size, scale = shape.head_size, shape.head_size**-0.5
    graph.add("by_head = Transpose <perm = [1, 0, 2]> (q)")
    graph.reshape("stacked", "by_head", shape.key_heads, -1, size)
    graph.add(
        "k = Gather (keys, slots)",
        f"scores = com.microsoft.FusedMatMul <transBatchB = 1, transB = 1, alpha = {scale:e}> (stacked, k)",
        "masked = Add (scores, mask)",
        "shares = Softmax (masked)",
        "v = Gather (values, slots)",
        "mixed = com.microsoft.FusedMatMul <transBatchB = 1> (shares, v)",
    )
    graph.reshape("unstacked", "mixed", shape.heads, -1, size)
    graph.add("by_token = Transpose <perm = [1, 0, 2]> (unstacked)")
    graph.reshape("attended", "by_token", -1, shape.heads * size)
    return graph.session(
        "(float[T, H, D] q, float[C, K, D] keys, float[C, K, D] values, int64[L] slots, float[S, L] mask)"
        " => (float[T, A] attended)"
    )


def head(shape: Architecture, weights: Weights, name: str) -> InferenceSession:
    graph = Graph(shape, weights)
    graph.linear("logits", "final", name.removesuffix(".weight"))
    return graph.session("(float[T, W] final) => (float[T, V] logits)")


def causal_mask(shape: Architecture, first: int, length: int) -> Floats:
    """For the tokens from `first` to `length`, in the stacked order of `attention`."""
    later = np.arange(length) > np.arange(first, length)[:, None]
    return np.tile(np.where(later, -np.inf, 0).astype(np.float32), (shape.heads // shape.key_heads, 1))
