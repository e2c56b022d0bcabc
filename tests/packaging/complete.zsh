# Prints each line as it stands after a Tab in an interactive zsh.
#
#   zsh complete.zsh COMPLETIONS_FOLDER LINE...
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e"
zpty -w shell 'show() { print -r -- $BUFFER >>completed; BUFFER=; print -r -- SHO"WN" }; zle -N show; bindkey "^T" show; print REA"DY"'
zpty -r shell seen '*READY*'
: >completed
for line in $@[2,-1]; do
  zpty -w -n shell "$line"$'\t\x14'
  zpty -r shell seen '*SHOWN*'
done
zpty -d shell
cat completed
