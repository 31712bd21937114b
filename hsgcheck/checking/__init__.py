"""Claims, their domains, and the engines that decide them. Nothing here knows a paper."""
