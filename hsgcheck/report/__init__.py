"""The report: HTML, Markdown and figures, as a pure function of results.json."""
