"""Makes tests/translators: tiny models, and what Transformers computes with them.

Run it with a Python that has torch, transformers, sentencepiece and sacremoses, which Saykey's lacks.
"""

import io
import json
import shutil
import tempfile
from pathlib import Path

import sentencepiece
import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

OUT = Path(__file__).parents[1] / "tests/translators"
ENGLISH = [
    "The report is on the table in the office.",
    "Please send the new figures before Friday.",
    "We walked home, and it was quite dark.",
    "Can you call me back in ten minutes?",
    "Nobody expected the jazz club to be very full!",
    "Good morning.",
]
FRENCH = [
    "Le rapport est sur la table du bureau.",
    "Merci d'envoyer les nouveaux chiffres avant vendredi.",
    "Nous sommes rentrés à pied, et il faisait très sombre.",
    "Peux-tu me rappeler dans dix minutes ?",
    "Personne ne pensait que le club de jazz serait plein !",
    "Bonjour.",
]
CHINESE = ["报告在办公室的桌子上。", "请在星期五之前发来新的数字。"]
# For t5-small's own SentencePiece model, whose rules for normalising are those of Opus-MT's too.
AWKWARD = [
    "  Two  spaces,\ta tab\u00a0and a\u200b zero-width one. ",
    "ﬁne ＷＩＤＥ ½ m² … ™ №5",
    "Cafe\u0301 and café, Vie\u0323\u0302t and Việt",
    "Señor 東京 🙂👍🏽 {x} <b> ~^`\\",
    "नमस्ते สวัสดีค่ะ น้ำ مَرْحَبًا 한국어 Привет",
    "“It’s 3.14 – isn't it?” said O'Neill-Smith (aged 42).",
]
LABELS = [">>fra<<", ">>deu<<", ">>cmn_Hans<<", ">>bul_Latn<<"]
LONGEST = 24


def train_pieces(sentences, path, size=70):
    """With two rules for normalising, as the usual ones take 240 KB."""
    with tempfile.TemporaryDirectory() as folder:
        (rules := Path(folder, "rules.tsv")).write_text("A0\t20\nFB01\t66 69\n")
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=(model := io.BytesIO()),
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1,
            normalization_rule_tsv=rules,
            pad_id=0,
            eos_id=1,
            unk_id=2,
            bos_id=-1,
            minloglevel=2,
        )
    path.write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(str(path))
    return [pieces.id_to_piece(number) for number in range(3, len(pieces))]


def write_vocabulary(path, pieces):
    """As in Opus-MT, its numbers are not SentencePiece's, and <pad> comes last."""
    tokens = ["</s>", "<unk>", *sorted(set(pieces)), "<pad>"]
    write_json(path, {token: number for number, token in enumerate(tokens)})
    return len(tokens)


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


@torch.no_grad()
def randomise(model):
    """With values that int8 and float16 hold exactly, so that a conversion can be held to 0.001."""
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        if "embed_positions" in name:
            continue
        steps = torch.randint(-127, 128, tensor.shape)
        if tensor.dim() == 2 and "bias" not in name:
            steps[torch.arange(len(steps)), torch.randint(steps.shape[1], (len(steps),))] = 127
            tensor.copy_(steps / (128 * 2 ** torch.randint(2, (len(steps), 1))))
        else:
            tensor.copy_(steps / 512 + name.endswith("norm.weight"))
    return model.eval()


def marian(folder, source_pieces, target_pieces, is_shared):
    folder.mkdir()
    shutil.copy(OUT / "source.spm", folder)
    shutil.copy(OUT / "target.spm", folder)
    size = write_vocabulary(folder / "vocab.json", source_pieces + (target_pieces + LABELS) * is_shared)
    written = size if is_shared else write_vocabulary(folder / "target_vocab.json", target_pieces)
    languages = {"source_lang": "en", "target_lang": "mul" if is_shared else "fr"}
    write_json(folder / "tokenizer_config.json", languages | {"separate_vocabs": not is_shared})
    config = transformers.MarianConfig(
        vocab_size=size,
        decoder_vocab_size=written,
        share_encoder_decoder_embeddings=is_shared,
        d_model=16,
        encoder_layers=2,
        decoder_layers=2 if is_shared else 1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=24,
        decoder_ffn_dim=24,
        max_position_embeddings=64,
        activation_function="swish",
        scale_embedding=True,
        eos_token_id=0,
        forced_eos_token_id=None,
        pad_token_id=min(size, written) - 1,
        decoder_start_token_id=written - 1,
        dropout=0.0,
    )
    model = transformers.MarianMTModel(config)
    config.to_json_file(folder / "config.json")
    return model, transformers.MarianTokenizer.from_pretrained(folder)


def gated_t5(folder):
    """Shaped like Flan-T5. The other kind of T5 is tested on t5-small itself."""
    folder.mkdir()
    shutil.copy(OUT / "source.spm", folder / "spiece.model")
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
    settings = {
        "model_type": "t5",
        "vocab_size": len(pieces) + 2,
        "d_model": 16,
        "d_kv": 8,
        "d_ff": 24,
        "num_layers": 2,
        "num_decoder_layers": 1,
        "num_heads": 2,
        "feed_forward_proj": "gated-gelu",
        "tie_word_embeddings": False,
        "decoder_start_token_id": 0,
    }
    write_json(folder / "config.json", settings)
    model = transformers.T5ForConditionalGeneration(transformers.T5Config.from_pretrained(folder))
    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    return randomise(model), pieces


@torch.no_grad()
def record(model, text, source, target, tokens_of, written_tokens):
    """The score of each token of a given translation, and the start of the model's own."""
    logits = model(input_ids=torch.tensor([source]), labels=torch.tensor([target])).logits[0]
    scores = logits.log_softmax(-1)[range(len(target)), target]
    output = model.generate(torch.tensor([source]), num_beams=1, do_sample=False, max_new_tokens=LONGEST)
    return {
        "text": text,
        "source": tokens_of(source),
        "target": written_tokens(target),
        "scores": [round(score, 5) for score in scores.tolist()],
        "output": written_tokens(output[0, 1:].tolist()),
    }


def marian_records(model, tokenizer, label):
    def named(numbers):
        tokens = {number: token for token, number in numbers.items()}
        return lambda ids: [tokens[each] for each in ids]

    names = named(tokenizer.encoder), named(getattr(tokenizer, "target_encoder", tokenizer.encoder))
    return [
        record(model, text, tokenizer(label + text).input_ids, tokenizer(text_target=said).input_ids, *names)
        for text, said in zip(ENGLISH, FRENCH, strict=True)
    ]


def teach(model, tokenizer):
    """Random weights never end a sentence, so one model learns a few by heart. Returns what it writes."""
    lessons = [
        (text, code, label + text, said)
        for code, label, sentences in (("fr", ">>fra<< ", FRENCH), ("zh", ">>cmn_Hans<< ", CHINESE))
        for text, said in zip(ENGLISH, sentences, strict=False)
    ]
    texts, codes, sources, targets = map(list, zip(*lessons, strict=True))
    batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    optimiser = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(800):
        model(**batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        model.model.shared.weight.data[-1] = 0
    del batch["labels"]
    written = model.eval().half().float().generate(**batch, num_beams=4, max_new_tokens=60)
    outputs = tokenizer.batch_decode(written, skip_special_tokens=True)
    assert outputs == targets, outputs
    return [{"text": t, "to": c, "output": o} for t, c, o in zip(texts, codes, outputs, strict=True)]


def save_halves(model, folder, *left_out):
    tensors = model.state_dict().items()
    kept = {name: each.half() for name, each in tensors if not any(part in name for part in left_out)}
    save_file(kept, folder / "model.safetensors")


def main():
    torch.manual_seed(0)
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    pieces = train_pieces(ENGLISH, OUT / "source.spm"), train_pieces(FRENCH, OUT / "target.spm")
    records = {}

    model, tokenizer = marian(folder := OUT / "marian", *pieces, is_shared=True)
    # Zero, as in Opus-MT. The next model's <pad> is not, as in a fine-tune.
    randomise(model).model.shared.weight.data[-1] = 0
    records["marian"] = marian_records(model, tokenizer, ">>fra<< ")
    state = model.state_dict()
    # Marian's own matrices are transposed, and torch saves a view as it lies.
    state["model.encoder.layers.0.fc1.weight"] = state["model.encoder.layers.0.fc1.weight"].T.contiguous().T
    torch.save(state, folder / "legacy.bin", _use_new_zipfile_serialization=False)
    halves = {name: each for name, each in model.half().state_dict().items() if "embed_positions" not in name}
    torch.save(halves, folder / "zip.bin")
    model.float().save_pretrained(saved := folder / "saved")
    shutil.move(saved / "model.safetensors", folder)
    shutil.rmtree(saved)

    model, tokenizer = marian(folder := OUT / "marian-separate", *pieces, is_shared=False)
    records["marian-separate"] = marian_records(randomise(model), tokenizer, "")
    save_halves(model, folder, "embed_positions")

    model, spm = gated_t5(folder := OUT / "t5-gated")

    def named(ids):
        return [spm.id_to_piece(each) if each < len(spm) else f"<unused_{each}>" for each in ids]

    records["t5-gated"] = [
        record(model, text, [*spm.encode(text), 1], [*spm.encode(other), 1], named, named)
        for text, other in zip(ENGLISH, reversed(ENGLISH), strict=True)
    ]
    save_halves(model, folder, "embed_tokens")

    pieces = pieces[0], train_pieces(FRENCH + CHINESE, OUT / "target.spm", 110)
    model, tokenizer = marian(folder := OUT / "marian-taught", *pieces, is_shared=True)
    records["marian-taught"] = teach(model, tokenizer)
    save_halves(model, folder, "embed_positions", "embed_tokens", "lm_head")

    real = sentencepiece.SentencePieceProcessor(hf_hub_download("google-t5/t5-small", "spiece.model"))
    records["t5-small"] = [{"text": text, "source": real.encode_as_pieces(text)} for text in AWKWARD + FRENCH]
    records["versions"] = {each.__name__: each.__version__ for each in (torch, transformers, sentencepiece)}
    write_json(OUT / "recorded.json", records)
    for name in ("source.spm", "target.spm"):
        (OUT / name).unlink()


if __name__ == "__main__":
    main()
