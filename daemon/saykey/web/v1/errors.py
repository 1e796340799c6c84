"""Errors in the form that OpenAI's clients turn into their own exceptions."""

from typing import Any

from starlette.responses import JSONResponse, Response

from saykey.errors import SaykeyError

_TYPES = {429: "rate_limit_error", 500: "server_error", 503: "server_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


class ApiError(SaykeyError):
    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param
        # What was transcribed before it went wrong.
        self.text = ""

    @classmethod
    def of(cls, error: SaykeyError) -> "ApiError":
        return error if isinstance(error, cls) else cls(503, "unavailable", str(error))

    def body(self) -> dict[str, Any]:
        kind = _TYPES.get(self.status, "invalid_request_error")
        error = {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        return {"error": error | ({"text": self.text} if self.text else {})}

    def response(self) -> Response:
        return JSONResponse(self.body(), self.status, _HEADERS.get(self.status))
