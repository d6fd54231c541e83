"""A real llama.cpp server with a very small model, for as long as a `with` block lasts."""

import json
import os
import signal
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import httpx
from filelock import FileLock
from platformdirs import user_cache_path

from tests.support.services import USER_ENVIRONMENT, free_port, program, serving
from tests.support.waiting import wait_until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def running_llama(context=4096, threads=1):
    """Gives the settings that make it the model."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [program("llama-server", "llama.cpp"), "-m", converted(MODEL), "--host", "127.0.0.1"]
    command += f"--port {port} -c {context} -t {threads} -np 1 -fit off --no-warmup".split()

    def is_ready():
        assert server.poll() is None, Path(folder, "log").read_text()
        with suppress(httpx.HTTPError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(command, signal.SIGKILL, folder) as server,
    ):
        wait_until(is_ready, "llama-server to load its model")
        yield {"FOOTNOTED_LLM_MODEL": "smollm2", "FOOTNOTED_LLM_BASE_URL": f"{url}/v1"}


def converted(name):
    """The model as a GGUF file, made once. conda-forge's llama.cpp comes without its converter."""
    with patch.dict(os.environ, USER_ENVIRONMENT):  # a download may need the user's proxy
        path = user_cache_path("footnoted-tests", ensure_exists=True) / f"{Path(name).name}.gguf"
        with FileLock(f"{path}.lock"):
            if not path.exists():
                from huggingface_hub import snapshot_download

                folder = snapshot_download(name, allow_patterns=["*.json", "model.safetensors"])
                _convert(Path(folder), unfinished := path.with_suffix(".part"))
                unfinished.rename(path)
    return path


def _convert(folder, target):
    import gguf

    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(target, "llama")
    _add_architecture(writer, config)
    _add_vocabulary(writer, config, tokenizer)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for key, weights in _tensors(folder / "model.safetensors"):
        if heads := rotary.get(key.split(".")[-2]):  # llama.cpp interleaves a head's two halves
            halves = weights.reshape(heads, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        name = names.get_name(key, try_suffixes=(".weight",))
        if weights.ndim == 2:
            writer.add_tensor(name, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)
        else:
            writer.add_tensor(name, weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_architecture(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer, config, tokenizer):
    from gguf import TokenType

    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(
        [TokenType.CONTROL if id in special else TokenType.NORMAL for id in range(len(ids))]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(path):
    """Each tensor as float32. NumPy has no bfloat16, which is the upper half of one."""
    import numpy

    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    header.pop("__metadata__", None)
    data = numpy.memmap(path, numpy.uint8, "r", offset=8 + size)
    for key, tensor in header.items():
        assert tensor["dtype"] == "BF16"
        halves = numpy.asarray(data[slice(*tensor["data_offsets"])]).view("<u2")
        yield key, (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(tensor["shape"])
