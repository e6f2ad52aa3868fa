"""Writes a SmolLM2 checkpoint as GGUF, for llama.cpp, whose own converter needs PyTorch.

Usage: to_gguf.py FOLDER OUTPUT. It needs gguf and safetensors.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
import safetensors

folder, output = map(Path, sys.argv[1:])
config = json.loads((folder / "config.json").read_text())
heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(output, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(shared_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
special = {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types(
    [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
)
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
writer.add_add_bos_token(False)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
    # bfloat16 is the upper half of a float32.
    bits = numpy.frombuffer(tensor["data"], numpy.uint16).reshape(tensor["shape"])
    if count := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows, where transformers rotates the two halves of a head.
        bits = bits.reshape(count, 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
    target = names.get_name(name, try_suffixes=[".weight"])
    if bits.ndim == 1:
        writer.add_tensor(target, (bits.astype(numpy.uint32) << 16).view(numpy.float32))
    else:
        writer.add_tensor(target, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
