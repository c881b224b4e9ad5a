"""A small BERT with random weights, so that transformers are tested with no download."""

import string

import numpy as np
import pytest

SYMBOLS = (
    string.ascii_letters + string.digits + "äöüßÄÖÜé" + "私たちは経済の成長を目指します国民と政策"
)
WORDS = ["the", "tax", "##es", "and", "of", "to", "##ing", "##ation", "Steuer", "##reform", "経済"]


def save_tiny_model(folder, *, markers=(), positions=256, width=32, seed=0):
    """It splits most words into letters, and reads Japanese without spaces."""
    torch = pytest.importorskip("torch", reason="the extra `transformers` is not installed")
    import tokenizers
    import transformers

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    pieces = [*special, *SYMBOLS, *(f"##{symbol}" for symbol in SYMBOLS), *WORDS]
    pieces += [*string.punctuation, *"。、「」“”"]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    core = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    core.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    names = dict(zip(("pad_token", "unk_token", "cls_token", "sep_token"), special, strict=True))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, **names)
    tokenizer.add_tokens(list(markers))
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=2 * width,
        max_position_embeddings=positions,
        initializer_range=1.1 / width**0.5,  # large enough for context to matter
    )
    torch.manual_seed(seed)
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


class Plain:
    """A forward pass written straight from transformers' own documentation."""

    def __init__(self, name_or_folder):
        import transformers

        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name_or_folder)
        self.model = transformers.AutoModel.from_pretrained(name_or_folder).eval()

    def states(self, text, layer):
        inputs = self.tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        offsets = inputs.pop("offset_mapping")[0].tolist()
        states = self.model(**inputs, output_hidden_states=True).hidden_states[layer]
        return states[0].detach().numpy(), offsets

    def vector(self, marked, layer):
        """The mean state of the pieces that lie in the {braces}."""
        start, stop = marked.index("{"), marked.index("}") - 1
        states, offsets = self.states(marked.replace("{", "").replace("}", ""), layer)
        return np.mean([states[i] for i, (a, b) in enumerate(offsets) if a < stop and b > start], 0)
