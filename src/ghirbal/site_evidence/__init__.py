"""Translation and spam judged by what the other pages of a site show. docs/sites.md describes it."""
