"""Operations of PyTorch, cuBLAS, cuDNN, cuFFT and cuSPARSE, for record.py."""
from typing import Callable

import torch
from torch import Tensor, bfloat16, float16, float32, float64
from torch.nn import functional as fn
from torch.nn.attention import SDPBackend, sdpa_kernel

Operation = Callable[[], object]
K, M = 1 << 10, 1 << 20


def noise(*shape: int, dtype: torch.dtype = float32) -> Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def indices(below: int, *shape: int) -> Tensor:
    return torch.randint(below, shape, device="cuda")


def on(function: Callable[..., object], *arguments: object) -> Operation:
    return lambda: function(*arguments)


def backward(function: Callable[..., Tensor], *inputs: Tensor) -> Operation:
    output = function(*(each.requires_grad_() for each in inputs))
    gradient = torch.randn_like(output)
    return lambda: torch.autograd.grad(output, inputs, gradient, retain_graph=True)


def attention(backend: SDPBackend, is_causal: bool = False) -> Callable[[Tensor], Tensor]:
    def attend(heads: Tensor) -> Tensor:
        with sdpa_kernel(backend):
            return fn.scaled_dot_product_attention(heads, heads, heads, is_causal=is_causal)
    return attend


def sparse(rows: int, per_row: int) -> Tensor:
    starts = torch.arange(0, rows * per_row + 1, per_row, device="cuda", dtype=torch.int32)
    columns = indices(rows, rows, per_row).sort().values.flatten().int()
    return torch.sparse_csr_tensor(starts, columns, noise(rows * per_row), (rows, rows))


def images(dtype: torch.dtype = float32) -> Tensor:
    return noise(64, 128, 56, 56, dtype=dtype)


def channels_last(dtype: torch.dtype) -> Tensor:
    return images(dtype).contiguous(memory_format=torch.channels_last)


def batch_norm(values: Tensor) -> Tensor:
    return fn.batch_norm(values, None, None, training=True)


# Each entry makes its inputs and returns the operation. The model's constants are fitted to the first table alone.
FITTED: dict[str, Callable[[], Operation]] = {
    "mul_bf16": lambda: on(torch.mul, noise(64 * M, dtype=bfloat16), noise(64 * M, dtype=bfloat16)),
    "silu_fp16": lambda: on(fn.silu, noise(64 * M, dtype=float16)),
    "tanh_bf16": lambda: on(torch.tanh, noise(64 * M, dtype=bfloat16)),
    "sine_fp32": lambda: on(torch.sin, noise(32 * M)),
    "erfinv_fp32": lambda: on(torch.erfinv, noise(32 * M).tanh()),
    "pow_fp32": lambda: on(torch.pow, noise(32 * M).abs(), noise(32 * M)),
    "sine_fp64": lambda: on(torch.sin, noise(16 * M, dtype=float64)),
    "zeta_fp32": lambda: on(torch.special.zeta, noise(4 * M).abs() + 2, noise(4 * M).abs() + 1),
    "pow_fp64": lambda: on(torch.pow, noise(8 * M, dtype=float64).abs(), noise(8 * M, dtype=float64)),
    "fill_fp32": lambda: on(Tensor.fill_, noise(64 * M), 1.0),
    "normal_fp32": lambda: on(Tensor.normal_, noise(32 * M)),
    "dropout_bf16": lambda: on(fn.dropout, noise(64 * M, dtype=bfloat16)),
    "cast_fp32_to_fp16": lambda: on(Tensor.half, noise(64 * M)),
    "cast_fp32_to_int64": lambda: on(Tensor.long, noise(32 * M)),
    "cast_fp64_to_fp32": lambda: on(Tensor.float, noise(32 * M, dtype=float64)),
    "bias_add_fp32": lambda: on(torch.add, noise(32 * K, K), noise(K)),
    "compare_int8": lambda: on(torch.gt, indices(99, 64 * M).char(), 50),
    "gelu_backward_bf16": lambda: backward(fn.gelu, noise(32 * M, dtype=bfloat16)),
    "transpose_bf16": lambda: on(Tensor.contiguous, noise(8 * K, 4 * K, dtype=bfloat16).t()),
    "strided_copy_fp32": lambda: on(Tensor.contiguous, noise(64 * M)[::4]),
    "permute_heads_fp16": lambda: on(Tensor.contiguous, noise(16, 2 * K, 16, 64, dtype=float16).transpose(1, 2)),
    "roll_fp32": lambda: on(torch.roll, noise(8 * K, 4 * K), 5, 1),
    "concatenate_fp16": lambda: on(torch.cat, [noise(16 * K, 1000, dtype=float16)] * 3, 1),
    "reflect_pad_fp32": lambda: on(fn.pad, images(), [2] * 4, "reflect"),
    "sum_short_rows_bf16": lambda: on(torch.sum, noise(M, 64, dtype=bfloat16), 1),
    "argmax_rows_fp32": lambda: on(torch.argmax, noise(32 * K, 2 * K), 1),
    "norm_rows_fp16": lambda: on(torch.linalg.vector_norm, noise(32 * K, 4 * K, dtype=float16), 2, 1),
    "softmax_128_fp32": lambda: on(torch.softmax, noise(256 * K, 128), 1),
    "softmax_8k_fp32": lambda: on(torch.softmax, noise(4 * K, 8 * K), 1),
    "softmax_4k_bf16": lambda: on(torch.softmax, noise(16 * K, 4 * K, dtype=bfloat16), 1),
    "softmax_50k_fp32": lambda: on(torch.softmax, noise(K, 50304), 1),
    "softmax_columns_fp32": lambda: on(torch.softmax, noise(K, 64, K), 1),
    "log_softmax_backward_fp32": lambda: backward(lambda x: x.log_softmax(1), noise(2 * K, 16 * K)),
    "layer_norm_4k_fp32": lambda: on(fn.layer_norm, noise(8 * K, 4 * K), [4 * K]),
    "layer_norm_8k_bf16": lambda: on(fn.layer_norm, noise(8 * K, 8 * K, dtype=bfloat16), [8 * K]),
    "rms_norm_2k_fp32": lambda: on(fn.rms_norm, noise(16 * K, 2 * K), [2 * K]),
    "layer_norm_backward_fp32": lambda: backward(lambda x: fn.layer_norm(x, [2 * K]), noise(16 * K, 2 * K)),
    "group_norm_fp32": lambda: on(fn.group_norm, images(), 32),
    "batch_norm_nhwc_fp16": lambda: on(batch_norm, channels_last(float16)),
    "index_fp32": lambda: on(Tensor.__getitem__, noise(64 * M), indices(64 * M, 8 * M)),
    "index_in_cache_fp32": lambda: on(Tensor.__getitem__, noise(M), indices(M, 16 * M)),
    "index_select_columns_fp32": lambda: on(torch.index_select, noise(8 * K, 4 * K), 1, indices(4 * K, 2 * K)),
    "scatter_add_fp32": lambda: on(Tensor.scatter_add_, noise(M), 0, indices(M, 16 * M), noise(16 * M)),
    "scatter_add_few_fp32": lambda: on(Tensor.scatter_add_, noise(K), 0, indices(K, 4 * M), noise(4 * M)),
    "scatter_rows_fp32": lambda: on(Tensor.scatter_, noise(4 * K, 4 * K), 1, indices(4 * K, 4 * K, 4 * K), 1.0),
    "searchsorted_fp32": lambda: on(torch.searchsorted, noise(64 * K).sort().values, noise(8 * M)),
    "cumsum_int64": lambda: on(torch.cumsum, indices(9, 32 * M), 0),
    "cumsum_rows_fp32": lambda: on(torch.cumsum, noise(32 * K, K), 1),
    "nonzero": lambda: on(torch.nonzero, noise(64 * M) > 1),
    "sort_int64": lambda: on(torch.sort, indices(1 << 40, 8 * M)),
    "sort_rows_fp32": lambda: on(torch.sort, noise(8 * K, K)),
    "median_rows_fp32": lambda: on(torch.median, noise(8 * K, K), 1),
    "topk_short_rows_fp16": lambda: on(torch.topk, noise(64 * K, 128, dtype=float16), 4),
    "average_pool_fp32": lambda: on(fn.avg_pool2d, images(), 3, 1, 1),
    "max_pool_nhwc_bf16": lambda: on(fn.max_pool2d, channels_last(bfloat16), 3, 2),
    "max_pool_backward_fp32": lambda: backward(lambda x: fn.max_pool2d(x, 2), images()),
    "upsample_nearest_fp32": lambda: on(fn.interpolate, noise(64, 64, 32, 32), None, 2.0),
    "grid_sample_fp32": lambda: on(fn.grid_sample, noise(16, 8, 256, 256), noise(16, 512, 512, 2).tanh(), "bilinear",
                                   "zeros", False),
    "unfold_fp32": lambda: on(fn.unfold, noise(1, 64, 256, 256), 3),
    "fft_4k_complex": lambda: on(torch.fft.fft, noise(4 * K, 4 * K, dtype=torch.complex64)),
    "fft_1000_double": lambda: on(torch.fft.fft, noise(8 * K, 1000, dtype=torch.complex128)),
    "fft_127_complex": lambda: on(torch.fft.fft, noise(128 * K, 127, dtype=torch.complex64)),
    "spmm_fp32": lambda: on(torch.mm, sparse(128 * K, 16), noise(128 * K, 64)),
    "distances_fp32": lambda: on(torch.cdist, noise(K, 64), noise(K, 64), 1.0),
    "spmv_long_rows_fp32": lambda: on(torch.mv, sparse(64 * K, 512), noise(64 * K)),
    "gemv_fp32": lambda: on(torch.mv, noise(32 * K, 2 * K), noise(2 * K)),
    "thin_gemm_fp32": lambda: on(torch.mm, noise(256 * K, 64), noise(64, 64)),
    "batched_gemm_64_fp32": lambda: on(torch.bmm, noise(4 * K, 64, 64), noise(4 * K, 64, 64)),
    "gemm_fp64": lambda: on(torch.mm, noise(4 * K, K, dtype=float64), noise(K, 4 * K, dtype=float64)),
    "batched_gemm_16_fp64": lambda: on(torch.bmm, *[noise(32 * K, 16, 16, dtype=float64)] * 2),
    "batched_gemm_odd_fp16": lambda: on(torch.bmm, *[noise(8 * K, 50, 50, dtype=float16)] * 2),
    "flash_attention_32": lambda: on(attention(SDPBackend.FLASH_ATTENTION), noise(16, 16, K, 32, dtype=float16)),
    "flash_attention_128_causal": lambda: on(attention(SDPBackend.FLASH_ATTENTION, True),
                                             noise(8, 16, 2 * K, 128, dtype=bfloat16)),
    "flash_attention_96": lambda: on(attention(SDPBackend.FLASH_ATTENTION), noise(16, 16, K, 96, dtype=bfloat16)),
    "efficient_attention_fp32": lambda: on(attention(SDPBackend.EFFICIENT_ATTENTION), noise(16, 16, 512, 64)),
    "convolution_3_channels_fp32": lambda: on(fn.conv2d, noise(64, 3, 224, 224), noise(32, 3, 7, 7), None, 2),
    "efficient_attention_128_bf16": lambda: on(attention(SDPBackend.EFFICIENT_ATTENTION),
                                               noise(8, 16, K, 128, dtype=bfloat16)),
    "depthwise_5x5_fp16": lambda: on(fn.conv2d, images(float16), noise(128, 1, 5, 5, dtype=float16), None, 1, 2, 1,
                                     128),
    "add_fp32": lambda: on(torch.add, noise(64 * M), noise(64 * M)),
    "gelu_bf16": lambda: on(fn.gelu, noise(64 * M, dtype=bfloat16)),
    "cast_bf16_to_fp32": lambda: on(Tensor.float, noise(64 * M, dtype=bfloat16)),
    "broadcast_add_bf16": lambda: on(torch.add, noise(16 * K, 4 * K, dtype=bfloat16), noise(4 * K, dtype=bfloat16)),
    "transpose_fp32": lambda: on(Tensor.contiguous, noise(8 * K, 8 * K).t()),
    "lgamma_fp64": lambda: on(torch.lgamma, noise(16 * M, dtype=float64).sigmoid()),
    "remainder_int64": lambda: on(torch.remainder, indices(1 << 40, 32 * M), indices(1000, 32 * M) + 1),
    "where_fp32": lambda: on(torch.where, noise(32 * M) > 0, noise(32 * M), noise(32 * M)),
    "sum_rows_fp32": lambda: on(torch.sum, noise(64 * K, K), 1),
    "sum_columns_bf16": lambda: on(torch.sum, noise(128, M, dtype=bfloat16), 0),
    "variance_rows_fp32": lambda: on(torch.var, noise(64 * K, K), 1),
    "softmax_512_bf16": lambda: on(torch.softmax, noise(128 * K, 512, dtype=bfloat16), 1),
    "log_softmax_32k_bf16": lambda: on(torch.log_softmax, noise(2 * K, 32 * K, dtype=bfloat16), 1),
    "layer_norm_1k_bf16": lambda: on(fn.layer_norm, noise(64 * K, K, dtype=bfloat16), [K]),
    "rms_norm_4k_bf16": lambda: on(fn.rms_norm, noise(16 * K, 4 * K, dtype=bfloat16), [4 * K]),
    "softmax_backward_fp16": lambda: backward(lambda x: x.softmax(1), noise(64 * K, K, dtype=float16)),
    "embedding_bf16": lambda: on(fn.embedding, indices(128 * K, 64 * K), noise(128 * K, K, dtype=bfloat16)),
    "gather_in_rows_fp32": lambda: on(torch.gather, noise(8 * K, 4 * K), 1, indices(4 * K, 8 * K, 4 * K)),
    "cumsum_fp32": lambda: on(torch.cumsum, noise(64 * M), 0),
    "sort_fp32": lambda: on(torch.sort, noise(16 * M)),
    "topk_rows_fp32": lambda: on(torch.topk, noise(K, 8 * K), 16),
    "max_pool_fp16": lambda: on(fn.max_pool2d, noise(64, 64, 112, 112, dtype=float16), 2),
    "upsample_nhwc_fp16": lambda: on(fn.interpolate, channels_last(float16)[:16], None, 2.0, "bilinear"),
    "flip_fp32": lambda: on(torch.flip, noise(8 * K, 4 * K), [1]),
    "tril_fp32": lambda: on(torch.tril, noise(8 * K, 8 * K)),
    "fft_1k_complex": lambda: on(torch.fft.fft, noise(32 * K, K, dtype=torch.complex64)),
    "spmv_fp32": lambda: on(torch.mv, sparse(512 * K, 32), noise(512 * K)),
    "gemm_fp32": lambda: on(torch.mm, noise(4 * K, K), noise(K, 4 * K)),
    "batched_small_gemm_fp32": lambda: on(torch.bmm, noise(16 * K, 32, 32), noise(16 * K, 32, 32)),
    "gemm_unaligned_fp16": lambda: on(torch.mm, noise(4099, 1027, dtype=float16), noise(1027, 4099, dtype=float16)),
    "flash_attention_64": lambda: on(attention(SDPBackend.FLASH_ATTENTION), noise(16, 16, K, 64, dtype=bfloat16)),
    "efficient_attention_fp16": lambda: on(attention(SDPBackend.EFFICIENT_ATTENTION),
                                           noise(16, 16, K, 64, dtype=float16)),
    "depthwise_convolution_fp32": lambda: on(fn.conv2d, noise(32, 128, 56, 56), noise(128, 1, 3, 3), None, 1, 1, 1,
                                             128),
    "gemm_bf16": lambda: on(torch.mm, noise(4 * K, 4 * K, dtype=bfloat16), noise(4 * K, 4 * K, dtype=bfloat16)),
    "decode_gemm_bf16": lambda: on(fn.linear, noise(8, 4 * K, dtype=bfloat16), noise(28 * K, 4 * K, dtype=bfloat16)),
    "cudnn_attention_128": lambda: on(attention(SDPBackend.CUDNN_ATTENTION), noise(8, 16, 2 * K, 128, dtype=float16)),
    "convolution_nhwc_fp16": lambda: on(fn.conv2d, channels_last(float16).repeat(2, 1, 1, 1),
                                        noise(128, 128, 3, 3, dtype=float16), None, 1, 1),
}

HELD_OUT: dict[str, Callable[[], Operation]] = {
    "addcmul_fp32": lambda: on(torch.addcmul, noise(16 * M), noise(16 * M), noise(16 * M)),
    "mish_fp16": lambda: on(fn.mish, noise(48 * M, dtype=float16)),
    "atan2_fp32": lambda: on(torch.atan2, noise(24 * M), noise(24 * M)),
    "bessel_fp32": lambda: on(torch.special.i0, noise(24 * M)),
    "erf_fp64": lambda: on(torch.erf, noise(16 * M, dtype=float64)),
    "exp_complex": lambda: on(torch.exp, noise(16 * M, dtype=torch.complex64)),
    "cast_int8_to_fp16": lambda: on(Tensor.half, indices(99, 48 * M).char()),
    "scale_rows_fp16": lambda: on(torch.mul, noise(16 * K, 2 * K, dtype=float16), noise(16 * K, 1, dtype=float16)),
    "masked_fill_bf16": lambda: on(torch.masked_fill, noise(48 * M, dtype=bfloat16), noise(48 * M) > 0, 0),
    "to_channels_last_fp32": lambda: on(Tensor.contiguous, images().permute(0, 2, 3, 1)),
    "pixel_shuffle_fp16": lambda: on(fn.pixel_shuffle, images(float16), 2),
    "replicate_pad_fp16": lambda: on(fn.pad, images(float16), [1] * 4, "replicate"),
    "mean_rows_fp64": lambda: on(torch.mean, noise(32 * K, K, dtype=float64), 1),
    "max_columns_fp32": lambda: on(torch.max, noise(64, M), 0),
    "deviation_rows_bf16": lambda: on(torch.std, noise(64 * K, K, dtype=bfloat16), 1),
    "softmax_1k_fp16": lambda: on(torch.softmax, noise(48 * K, K, dtype=float16), 1),
    "log_softmax_16k_fp32": lambda: on(torch.log_softmax, noise(3 * K, 16 * K), 1),
    "softmax_backward_4k_bf16": lambda: backward(lambda x: x.softmax(1), noise(8 * K, 4 * K, dtype=bfloat16)),
    "layer_norm_256_fp32": lambda: on(fn.layer_norm, noise(128 * K, 256), [256]),
    "rms_norm_8k_fp16": lambda: on(fn.rms_norm, noise(8 * K, 8 * K, dtype=float16), [8 * K]),
    "embedding_short_fp32": lambda: on(fn.embedding, indices(M, M), noise(M, 32)),
    "embedding_bag_fp32": lambda: on(fn.embedding_bag, indices(256 * K, 32 * K, 16), noise(256 * K, 128)),
    "take_fp64": lambda: on(torch.take, noise(32 * M, dtype=float64), indices(32 * M, 8 * M)),
    "scatter_add_rows_fp16": lambda: on(Tensor.scatter_add_, noise(8 * K, K, dtype=float16), 1, indices(K, 8 * K, K),
                                        noise(8 * K, K, dtype=float16)),
    "cumprod_rows_fp16": lambda: on(torch.cumprod, noise(64 * K, 256, dtype=float16), 1),
    "sort_short_rows_int32": lambda: on(torch.sort, indices(9999, 64 * K, 100).int()),
    "kth_value_fp32": lambda: on(torch.kthvalue, noise(16 * K, 256), 9),
    "adaptive_pool_fp32": lambda: on(fn.adaptive_avg_pool2d, images(), 7),
    "average_pool_3d_fp16": lambda: on(fn.avg_pool3d, noise(16, 32, 32, 64, 64, dtype=float16), 2),
    "upsample_bicubic_fp32": lambda: on(fn.interpolate, noise(2, 8, 512, 512), None, 2.0, "bicubic"),
    "fft_256_complex": lambda: on(torch.fft.fft, noise(64 * K, 256, dtype=torch.complex64)),
    "fft_2187_complex": lambda: on(torch.fft.fft, noise(8 * K, 2187, dtype=torch.complex64)),
    "spmv_short_rows_fp32": lambda: on(torch.mv, sparse(2 * M, 4), noise(2 * M)),
    "gemv_fp64": lambda: on(torch.mv, noise(16 * K, 2 * K, dtype=float64), noise(2 * K, dtype=float64)),
    "batched_gemm_128_fp32": lambda: on(torch.bmm, noise(K, 128, 128), noise(K, 128, 128)),
    "gemm_complex": lambda: on(torch.mm, *[noise(2 * K, 2 * K, dtype=torch.complex64)] * 2),
    "flash_attention_256": lambda: on(attention(SDPBackend.FLASH_ATTENTION), noise(8, 8, K, 256, dtype=float16)),
    "efficient_attention_32_fp16": lambda: on(attention(SDPBackend.EFFICIENT_ATTENTION),
                                              noise(32, 16, 512, 32, dtype=float16)),
    "depthwise_dilated_fp32": lambda: on(fn.conv2d, images(), noise(128, 1, 3, 3), None, 1, 2, 2, 128),
    "lerp_bf16": lambda: on(torch.lerp, noise(48 * M, dtype=bfloat16), noise(48 * M, dtype=bfloat16), 0.3),
    "softplus_fp32": lambda: on(fn.softplus, noise(40 * M)),
    "hypot_fp64": lambda: on(torch.hypot, noise(12 * M, dtype=float64), noise(12 * M, dtype=float64)),
    "divide_complex": lambda: on(torch.div, *[noise(16 * M, dtype=torch.complex64)] * 2),
    "gcd_int32": lambda: on(torch.gcd, indices(M, 8 * M).int(), indices(M, 8 * M).int()),
    "digamma_fp32": lambda: on(torch.digamma, noise(16 * M).abs()),
    "exponential_fp16": lambda: on(Tensor.exponential_, noise(48 * M, dtype=float16)),
    "glu_fp16": lambda: on(fn.glu, noise(16 * K, 4 * K, dtype=float16)),
    "outer_fp32": lambda: on(torch.outer, noise(8 * K), noise(6 * K)),
    "repeat_bf16": lambda: on(Tensor.repeat, noise(4 * K, K, dtype=bfloat16), 3, 4),
    "stack_fp32": lambda: on(torch.stack, [noise(8 * M)] * 4, 1),
    "cross_fp32": lambda: on(torch.linalg.cross, noise(8 * M, 3), noise(8 * M, 3)),
    "any_rows": lambda: on(torch.any, noise(64 * K, 2 * K) > 4, 1),
    "product_middle_fp32": lambda: on(torch.prod, noise(2 * K, 48, 512), 1),
    "min_and_max_fp16": lambda: on(torch.aminmax, noise(128 * M, dtype=float16)),
    "cummax_columns_fp32": lambda: on(torch.cummax, noise(32, 512 * K), 0),
    "log_softmax_2k_fp64": lambda: on(torch.log_softmax, noise(6 * K, 2 * K, dtype=float64), 1),
    "instance_norm_fp32": lambda: on(fn.instance_norm, images()),
    "layer_norm_768_fp16": lambda: on(fn.layer_norm, noise(64 * K, 768, dtype=float16), [768]),
    "bucketize_fp32": lambda: on(torch.bucketize, noise(16 * M), noise(256).sort().values),
    "index_add_rows_fp32": lambda: on(Tensor.index_add_, noise(64 * K, 64), 0, indices(64 * K, 256 * K),
                                      noise(256 * K, 64)),
    "index_rows_fp16": lambda: on(Tensor.__getitem__, noise(M, 20, dtype=float16), indices(M, M)),
    "max_pool_3d_fp32": lambda: on(fn.max_pool3d, noise(8, 32, 32, 64, 64), 2),
    "average_pool_backward_fp16": lambda: backward(lambda x: fn.avg_pool2d(x, 2), images(float16)),
    "upsample_trilinear_fp32": lambda: on(fn.interpolate, noise(2, 4, 64, 64, 64), None, 2.0, "trilinear"),
    "fft_real_2k_fp32": lambda: on(torch.fft.rfft, noise(16 * K, 2 * K)),
    "fft_600_complex": lambda: on(torch.fft.fft, noise(32 * K, 600, dtype=torch.complex64)),
    "spmm_narrow_fp32": lambda: on(torch.mm, sparse(256 * K, 24), noise(256 * K, 8)),
    "batched_gemv_fp32": lambda: on(torch.bmm, noise(4 * K, 96, 128), noise(4 * K, 128, 1)),
    "efficient_attention_96_fp32": lambda: on(attention(SDPBackend.EFFICIENT_ATTENTION), noise(16, 16, 384, 96)),
}
TABLES = {"fitted": FITTED, "held_out": HELD_OUT}
