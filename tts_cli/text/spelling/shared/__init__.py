"""The one set of rules for every language but English. They ask a `Language` for words and grammar."""
