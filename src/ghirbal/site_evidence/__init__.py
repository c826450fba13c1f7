"""Translation and spam judged by what the other pages of a site show. docs/reference/web.md describes it."""
