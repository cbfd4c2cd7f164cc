"""A progress bar in a notebook's cell. Rich's own needs ipywidgets, which not every front end shows."""

import html
from collections.abc import Sequence


class NotebookBar:
    """An output that is replaced in place, and is blank in the end."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._handle = DisplayHandle()
        self._shown = ""

    def start(self) -> None:
        self._handle.display({"text/plain": ""}, raw=True)

    def show(self, done: int, total: int, lines: Sequence[str]) -> None:
        text = "<br>".join(map(html.escape, lines))
        bar = f'<progress max="{total}" value="{done}"></progress>'
        shown = f'<div class="tex2jax_ignore mathjax_ignore">{bar} {text}</div>'
        if shown != self._shown:
            self._shown = shown
            self._handle.update({"text/html": shown, "text/plain": "\n".join(lines)}, raw=True)

    def stop(self) -> None:
        self._handle.update({"text/plain": ""}, raw=True)
