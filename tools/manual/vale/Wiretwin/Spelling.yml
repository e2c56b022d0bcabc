extends: spelling
message: "'%s' is not British English. If it is right, add it to tools/manual/vale/config/ignore/words.txt."
level: error
dicpath: /usr/share/hunspell
dictionaries: [en_GB]
ignore: [words.txt]
filters: ["'s$", '_'] # Possessives, and names from code.
