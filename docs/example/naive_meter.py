"""The meter that most wrappers start with. It adds up every row, and pinspike catches it."""

from meter import serve, token_counts

if __name__ == "__main__":
    serve(lambda home: [last for _, last in token_counts(home)])
