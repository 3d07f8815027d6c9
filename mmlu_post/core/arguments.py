"""Which of a model's arguments matter: all, but for those that are known not to."""

from msgspec.structs import replace

from mmlu_post.core.run import Settings
from mmlu_post.privacy import names_secret

MODEL_KEYS = ("pretrained", "model", "model_name", "model_id", "path", "engine")
QUANTIZATION_KEYS = (
    *("load_in_4bit", "load_in_8bit", "bnb_4bit_quant_type", "bnb_4bit_compute_dtype"),
    *("bnb_4bit_use_double_quant", "quantization", "autogptq", "gptqmodel", "gguf_file"),
    "kv_cache_dtype",
)
# These change how fast a call goes, where it keeps its files, or how it reaches its server.
_INCIDENTAL = {
    *("batch_size", "max_batch_size", "max_num_seqs", "max_num_batched_tokens", "logits_cache"),
    *("device", "device_map", "gpus", "gpu_memory_utilization", "mem_fraction_static"),
    *("max_memory_per_gpu", "max_cpu_memory", "low_cpu_mem_usage", "swap_space", "cpu_offload_gb"),
    *("cache_dir", "download_dir", "offload_folder", "local_files_only", "force_download"),
    *("trust_remote_code", "use_auth_token", "use_safetensors", "distributed_executor_backend"),
    *("disable_log_stats", "disable_log_requests", "log_level", "use_tqdm_on_load", "verbose"),
    *("num_concurrent", "max_retries", "timeout", "port", "verify_certificate", "ca_cert_path"),
}
# Calls that differ in these are of one model, but no reruns: people study what they do.
_OF_THE_CALL = {
    *("seed", "parallelize", "tensor_parallel_size", "pipeline_parallel_size", "tp_size"),
    *("data_parallel_size", "dp_size", "enforce_eager", "enable_prefix_caching"),
    *("enable_chunked_prefill", "disable_custom_all_reduce", "tokenized_requests"),
    *("enable_expert_parallel", "max_seq_len_to_capture"),
}
# People set these task by task.
_LENGTH_BUDGETS = {
    *("max_length", "max_model_len", "max_seq_len", "max_seq_length", "seq_length", "n_ctx"),
    *("context_length", "max_context_length", "max_input_len", "max_output_len", "max_gen_toks"),
    *("max_new_tokens", "max_tokens", "max_completion_tokens", "max_output_tokens"),
}
_DTYPES = {
    "half": "float16",
    "fp16": "float16",
    "bf16": "bfloat16",
    "float": "float32",
    "fp32": "float32",
}
_DEFAULTS = {
    "revision": ("main",),
    "dtype": ("auto",),
    "tokenizer_mode": ("auto",),
    **dict.fromkeys(QUANTIZATION_KEYS, ("false", "auto")),
}


def is_incidental(name: str) -> bool:
    return name in _INCIDENTAL or names_secret(name)


def is_set(name: str, value: object) -> bool:
    return str(value).lower() not in ("", "none", "{}", *_DEFAULTS.get(name, ()))


def can_tell_models_apart(name: str) -> bool:
    return not is_incidental(name) and name not in _OF_THE_CALL


def tells_models_apart(name: str, value: object) -> bool:
    return can_tell_models_apart(name) and is_set(name, value)


def may_vary_by_task(name: str, value: str) -> bool:
    """Within one suite. Whether no BOS token is the default goes by the backend and its version."""
    return name in _LENGTH_BUDGETS or (name, value.lower()) == ("add_bos_token", "false")


def usual_dtype(spelling: str) -> str:
    plain = spelling.removeprefix("torch.")
    return _DTYPES.get(plain, plain)


def lasting(settings: Settings) -> Settings:
    """Without what may change from one call to its rerun."""
    return replace(
        settings,
        model_args={
            name: value for name, value in settings.model_args.items() if not is_incidental(name)
        },
        omitted_model_args=(),
        further_model_args={
            name: value
            for name, value in settings.further_model_args.items()
            if value is not None and not is_incidental(name)
        },
        date=None,
        batch_size=None,
        gpus=None,
        libraries=None,
        used_cache=False,
    )
