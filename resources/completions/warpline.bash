# Bash completion for warpline. The program itself lists its commands, flags and choices.
_warpline() {
  local word=${COMP_WORDS[COMP_CWORD]}
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
  # A trace may stand in the place of a command.
  if ((COMP_CWORD == 1)) && [[ -n $word ]]; then mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word"); fi
}
complete -o default -o filenames -F _warpline warpline
