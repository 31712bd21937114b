"""What lets a notebook show an instance or a result as tables."""

import hsgcheck


class Displayed:
    def _repr_html_(self) -> str:
        return str(hsgcheck.to_html(self))
