"""The built-in models. Each module or package here registers itself."""
