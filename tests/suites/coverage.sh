# The page of PTX coverage says what the cases say.
step "$built/ptx-cases" coverage --check
