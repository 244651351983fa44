# zsh complete.zsh FOLDER LINE... types each line and a Tab into an interactive bash or zsh, as
# $SHELL_UNDER_TEST says, and prints what the line became. FOLDER holds the completion.
zmodload zsh/zpty
folder=$1
shift

# Ctrl-T shows the line, and clears it.
if [[ $SHELL_UNDER_TEST == zsh ]]; then
    zpty shell TERM=dumb zsh -f
    zpty -w shell "fpath=(${(q)folder} \$fpath); autoload compinit; compinit -u -D; bindkey -e"
    zpty -w shell 'show() { print -r "<""<$BUFFER>"">"; BUFFER= }; zle -N show; bindkey ^T show'
else
    zpty shell TERM=dumb INPUTRC=/dev/null HISTFILE= bash --norc
    zpty -w shell ". ${(q)folder}/thruwall"
    zpty -w shell 'show() { echo "<""<$READLINE_LINE>"">"; READLINE_LINE=; }'
    zpty -w shell "bind -x '\"\\C-t\": show'"
fi
zpty -w shell 'PS1="re""ady"'
zpty -r shell output '*ready*'

for line; do
    zpty -w -n shell "$line"$'\t\C-t'
    zpty -r shell output '*<<*>>*'
    print -r -- ${${${output##*<<}%%>>*}% }
done
zpty -d shell
