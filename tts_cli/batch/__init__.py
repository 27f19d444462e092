"""Many rows to many files: read -> name -> validate -> skip what is done -> speak, a model at a time."""
