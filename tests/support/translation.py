"""Synthetic text that a classifier can learn, a tiny ModernBERT, and a loopback translation server."""

import json
import random
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import needs

COMMON = "في من على إلى عن مع أن هذا التي الذي المدينة الناس العمل البيت الطريق الكتاب اليوم السوق".split()  # noqa: SIM905
NATIVE = "قد لقد إذ لعل ثم كأن قال رأى".split()  # noqa: SIM905
TRANSLATED = "يتم الخاص بك بواسطة يمكنك بشكل القيام قبل".split()  # noqa: SIM905


def document(translated, seed, words=120):
    draw = random.Random(f"{translated} {seed}")
    drawn = draw.choices(COMMON + 2 * (TRANSLATED if translated else NATIVE), k=words)
    return " ".join(word + "." * (index % 12 == 11) for index, word in enumerate(drawn))


def labelled(publishers=12, each=12, start=0):
    return [
        {
            "text": document(index % 2, (publisher, index)),
            "label": "mt" if index % 2 else "native",
            "source": f"site-{publisher}",
            "genre": ("news", "tech")[publisher % 2],
            "system": f"system-{publisher % 3}" if index % 2 else None,
        }
        for publisher in range(start, start + publishers)
        for index in range(each)
    ]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def tiny_modernbert(folder, labels=None):
    """Randomly initialised: a masked language model like mmBERT, or with `labels` a classifier."""
    torch, transformers, tokenizers = needs("torch"), needs("transformers"), needs("tokenizers")
    words = ["[PAD]", "[UNK]", ".", *COMMON, *NATIVE, *TRANSLATED]
    backend = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]")
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="[PAD]", unk_token="[UNK]"
    )
    tokenizer.save_pretrained(folder)
    config = transformers.ModernBertConfig(
        vocab_size=len(words),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=130,
        classifier_pooling="mean",
        **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0),
        **({"id2label": dict(enumerate(labels))} if labels else {}),
    )
    torch.manual_seed(0)
    kind = transformers.ModernBertForSequenceClassification if labels else transformers.ModernBertForMaskedLM
    kind(config).save_pretrained(folder)
    return str(folder)


ARABIC = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي"
LATIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJ"


def cipher(text, target):
    """A stand-in for translation: it keeps length and layout, and swaps native words on the way back."""
    if target == "en":
        return text.translate(str.maketrans(ARABIC, LATIN))
    swapped = dict(zip(NATIVE, TRANSLATED, strict=True))
    return " ".join(
        swapped.get(word, word) for word in text.translate(str.maketrans(LATIN, ARABIC)).split(" ")
    )


def answer(request, text, finish="stop"):
    content = {"text": text} if "prompt" in request else {"message": {"role": "assistant", "content": text}}
    return 200, {"choices": [{**content, "finish_reason": finish}]}


def faithful(request):
    return answer(request, cipher(request["text"], request["target"]))


@contextmanager
def translation_server(respond=faithful):
    """Yields the address and the requests so far. `respond` gives (status, JSON or bytes) for a request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = request.get("prompt") or request["messages"][0]["content"]
            text = prompt.split("\n", 1)[1]
            request |= {
                "path": self.path,
                "authorization": self.headers["Authorization"],
                "target": "en" if "into English" in prompt else "ar",
                "text": text[: -len(" <en>")] if "prompt" in request else text[1:],
            }
            requests.append(request)
            status, body = respond(request)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
