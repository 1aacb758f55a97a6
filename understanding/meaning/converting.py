"""A published BERT model as CTranslate2 wants it, with 8-bit weights. Its own converter would need PyTorch."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors.numpy import load_file


def convert(published: Path, target: Path) -> None:
    """Raises `ValueError` for another kind of model. The target appears whole or not at all."""
    config = json.loads((published / "config.json").read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError(config.get("model_type"))
    model = transformer_spec.TransformerEncoderModelSpec(_encoder(config, load_file(published / "model.safetensors")))
    # The tokenizer hands over numbers, so the vocabulary needs no real words.
    model.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    model.config.unk_token, model.config.layer_norm_epsilon = "0", config["layer_norm_eps"]
    model.validate()
    model.optimize(quantization="int8")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (made := Path(scratch, "model")).mkdir()
        model.save(str(made))
        made.rename(target)


def _encoder(config: dict[str, Any], weights: dict[str, Any]) -> Any:
    def dense(part: Any, *names: str) -> None:
        part.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        part.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token of a single sentence is of the first type, so that row joins the positions.
    first_type = weights["embeddings.token_type_embeddings.weight"][0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + first_type
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        dense(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        dense(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        dense(layer.ffn.linear_0, f"{name}.intermediate.dense")
        dense(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    return encoder
