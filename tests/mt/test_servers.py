"""Backtranslation against mocks that answer in the words of real servers."""

import pytest
from support.translation import answer, cipher, document, faithful, read_rows, translation_server, write_rows

from ghirbal.cli.main import main

TEXTS = [document(False, seed, 160) for seed in range(40)]
PAGE = document(False, "long", 800)[:2990].rpartition(" ")[0]


@pytest.fixture
def run(tmp_path, capsys):
    def backtranslate(respond, *options, texts=TEXTS[:2], system="chat"):
        corpus = write_rows(tmp_path / "native.jsonl", [{"text": text} for text in texts])
        with translation_server(respond) as (url, requests):
            arguments = [corpus, "-o", str(tmp_path / "out"), "--system", f"{system}@{url}", *options]
            code = main(["mt", "backtranslate", *arguments])
        return code, read_rows(tmp_path / "out/pairs.jsonl"), requests, capsys.readouterr().err

    return backtranslate


def refusal(message):
    return 400, {"error": {"message": message, "type": "BadRequestError", "code": 400}}


def vllm(prompt, limit, context):
    if limit > context:
        return refusal(
            f"max_tokens={limit} cannot be greater than max_model_len=max_total_tokens={context}. "
            "Please request fewer output tokens."
        )
    return refusal(
        f"'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum context length "
        f"is {context} tokens and your request has {prompt} input tokens ({limit} > {context} - {prompt})."
    )


def older_vllm(prompt, limit, context):
    message = (
        f"This model's maximum context length is {context} tokens. However, you requested {prompt + limit} "
        f"tokens ({prompt} in the messages, {limit} in the completion)."
    )
    return 400, {"object": "error", "message": message, "type": "BadRequestError", "code": 400}


def text_generation_inference(prompt, limit, context):
    message = (
        f"Input validation error: `inputs` tokens + `max_new_tokens` must be <= {context}. "
        f"Given: {prompt} `inputs` tokens and {limit} `max_new_tokens`"
    )
    return 422, {"error": message, "error_type": "validation"}


def with_context(context, refuse):
    """A server whose tokens are two characters long."""

    def respond(request):
        tokens, limit = len(request["text"]) // 2, request["max_tokens"]
        if tokens + limit > context:
            return refuse(tokens, limit, context)
        return faithful(request) if limit >= tokens else answer(request, "half", "length")

    return respond


@pytest.mark.parametrize("refuse", [vllm, older_vllm, text_generation_inference])
@pytest.mark.parametrize(("context", "fits"), [(4096, True), (3100, True), (2900, False), (1024, False)])
def test_a_document_is_too_long_only_if_it_does_not_fit(run, tmp_path, refuse, context, fits):
    code, pairs, requests, _ = run(with_context(context, refuse), texts=[PAGE])
    assert (code, [pair["native"] for pair in pairs]) == (0, [PAGE] * fits)
    assert [row["cause"] for row in read_rows(tmp_path / "out/.discarded.jsonl")] == ["too_long"] * (not fits)
    assert len(requests) <= 14


@pytest.mark.parametrize("opening", ["", "<think>\n"], ids=["Qwen3-Thinking", "DeepSeek-R1"])
def test_reasoning_never_enters_a_pair(run, opening):
    def respond(request):
        translation = cipher(request["text"], request["target"])
        return answer(request, f"{opening}Okay, the user wants a translation.\n</think>\n\n{translation}")

    pairs = run(respond)[1]
    assert [pair["english"] for pair in pairs] == [cipher(pair["native"], "en") for pair in pairs]
    assert [pair["translated"] for pair in pairs] == [cipher(pair["english"], "ar") for pair in pairs]
    assert len(pairs) == 2


@pytest.mark.parametrize("reason", ["eos", "eos_token"])
def test_other_names_for_a_finished_answer(run, reason):
    code, pairs, *_ = run(lambda request: answer(request, cipher(request["text"], request["target"]), reason))
    assert (code, len(pairs)) == (0, 2)


def test_a_server_that_takes_only_max_completion_tokens_is_refused_once(run):
    def respond(request):
        if "max_tokens" not in request:
            return faithful(request)
        return refusal(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )

    code, pairs, requests, _ = run(respond, "--concurrency", "1")
    assert (code, len(pairs)) == (0, 2)
    assert ["max_completion_tokens" in request for request in requests] == [False, True, True, True, True]


def test_seed_x_gets_the_prompt_of_its_readme(run):
    requests = run(faithful, system="Seed-X-PPO-7B")[2]
    assert {request["prompt"].replace(request["text"], "TEXT") for request in requests} == {
        "Translate the following Arabic sentence into English:\nTEXT <en>",
        "Translate the following English sentence into Arabic:\nTEXT <ar>",
    }


@pytest.mark.parametrize(("concurrency", "asked"), [("1", 10), ("16", 40)])
def test_a_run_that_discards_everything_stops_says_why_and_writes_nothing_off(run, concurrency, asked):
    code, _, requests, err = run(
        lambda request: answer(request, "Okay, let me think", "length"),
        *("--concurrency", concurrency),
        texts=TEXTS,
    )
    assert (code, len(requests)) == (2, asked)
    assert all(words in err for words in ("cut_off", "'length'", "--max-tokens"))
    code, pairs, *_ = run(faithful, "--max-tokens", "9000", texts=TEXTS)
    assert (code, len(pairs)) == (0, 40)


def test_a_run_that_discards_most_goes_on(run, tmp_path):
    def respond(request):
        spoilt = request["text"] in TEXTS[:30]
        return answer(request, "half", "length") if spoilt else faithful(request)

    code, pairs, *_ = run(respond, texts=TEXTS)
    assert (code, len(pairs), len(read_rows(tmp_path / "out/.discarded.jsonl"))) == (0, 10, 30)
