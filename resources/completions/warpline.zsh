#compdef warpline
# The program itself lists its commands, flags and choices.
local -a offers
offers=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
offers=(${${offers%$'\t'}/$'\t'/:})
_describe 'command, flag or value' offers
# A trace may stand in the place of a command.
if ((CURRENT == 2 || $#offers == 0)); then _files; fi
