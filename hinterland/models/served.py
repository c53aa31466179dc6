"""A model behind a server that speaks OpenAI's protocol."""

import base64
import io
import json
import os
import re
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import openai
from PIL import Image

from hinterland.errors import ModelError, first_line
from hinterland.models.calls import Answer, Call, Fill, Score, Write
from hinterland.models.interface import Prompt
from hinterland.models.replies import Reply, continuation, option_scores, read_reply
from hinterland.models.settings import ModelSettings

OPTION_TOKENS = 8
FORM_TOKENS = 500
TOP_LOGPROBS = 20
TEMPERATURE = 0.7
LONGEST_COMPLAINT = 300


class ServedModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.device = str(settings.server)
        self._settings = settings
        self._key = os.environ.get(settings.key_name, "").strip()
        if not self._key and (settings.key_env or settings.at_openai):
            raise ModelError(f"{settings.server} needs a key: set {settings.key_name}.")
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ModelError(f"{settings.key_name} holds a space or a character that no key has.")
        self._lock, self._next_s = threading.Lock(), 0.0
        # Pacing sits under the client's own retries, so that they are paced too.
        transport = openai.DefaultHttpxClient(
            event_hooks={"request": [self._pace]}, follow_redirects=False
        )
        self._client = openai.OpenAI(
            base_url=settings.server,
            api_key=self._key or "none",
            timeout=settings.timeout_s,
            max_retries=settings.retries,
            http_client=transport,
        )

    def answer(self, calls: Sequence[Call]) -> Iterator[Answer]:
        bodies = [self._body(call, prompt) for call in calls for prompt in call.prompts]
        senders = ThreadPoolExecutor(self._settings.concurrency)
        try:
            replies = senders.map(self._send, bodies)
            for call in calls:
                own = list(islice(replies, len(call.prompts)))
                counts = [each.tokens for each in own if each.tokens]
                tokens = np.sum(counts, axis=0).tolist() if len(counts) == len(own) else ()
                yield Answer(_value(call, own), *tokens)
        finally:
            senders.shutdown(wait=False, cancel_futures=True)

    def _pace(self, request: object) -> None:
        if rate := self._settings.requests_per_minute:
            with self._lock:
                time.sleep(max(0, self._next_s - time.monotonic()))
                self._next_s = time.monotonic() + 60 / rate

    def _body(self, call: Call, prompt: Prompt) -> dict[str, Any]:
        """Few servers let an answer be begun for the model, or show it a schema. So words ask."""
        text, seed = prompt.text, getattr(call, "seed", None)
        body: dict[str, Any] = {"temperature": 0 if seed is None else TEMPERATURE, "seed": seed}
        match call:
            case Score():
                text += f"\nContinue from: {prompt.opening}" * bool(prompt.opening)
                text += f"\nAnswer with one of these and nothing else: {', '.join(call.options)}."
                tokens = OPTION_TOKENS
                body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
            case Write():
                text += f"\nBegin with these words: {prompt.opening}" * bool(prompt.opening)
                tokens = call.max_tokens + len(prompt.opening.split()) * 2
            case Fill():
                text += f"\nAnswer with JSON alone, in this schema: {json.dumps(call.schema)}"
                tokens = FORM_TOKENS
                form = {"name": "answer", "strict": True, "schema": call.schema}
                body["response_format"] = {"type": "json_schema", "json_schema": form}
        body["max_completion_tokens" if self._settings.at_openai else "max_tokens"] = tokens
        content: Any = text
        if prompt.image is not None:
            Image.fromarray(prompt.image).save(png := io.BytesIO(), "PNG")
            url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
            content = [
                {"type": "image_url", "image_url": {"url": url}},
                {"type": "text", "text": text},
            ]
        body |= self._settings.extra | {"messages": [{"role": "user", "content": content}]}
        return {key: value for key, value in body.items() if value is not None}

    def _send(self, body: dict[str, Any]) -> Reply:
        settings = self._settings
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=settings.id, messages=body.pop("messages"), extra_body=body
            )
            return read_reply(self._scrubbed(response.text))
        except openai.APITimeoutError:
            cause = f"gave no answer in {settings.timeout_s:g} s"
        except openai.APIConnectionError as error:
            cause = f"cannot be reached ({first_line(error.__cause__ or error)})"
        except openai.APIStatusError as error:
            said = " ".join(self._scrubbed(error.response.text).split())[:LONGEST_COMPLAINT]
            hint = {
                401: f"Check {settings.key_name}.",
                404: "Check the model's id, and that the URL ends in /v1.",
                429: "Lower requests_per_minute, or wait.",
            }.get(error.status_code, "")
            cause = f"answered {error.status_code}: {said.rstrip('.')}. {hint}".rstrip(". ")
        except ValueError:
            cause = "answered, but not with a chat completion"
        raise ModelError(f"The server {settings.server} {self._scrubbed(cause)}.")

    def _scrubbed(self, text: str) -> str:
        """A server may repeat the key. One too short to be a secret may be a word, and is left."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _value(call: Call, replies: list[Reply]) -> Any:
    if isinstance(call, Score):
        return [option_scores(reply, call.options) for reply in replies]
    return continuation(replies[0].text, call.prompts[0].opening)
