"""Getting data into place: downloading, checking, importing and extracting."""
