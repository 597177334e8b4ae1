# Fish completion for warpline. The program itself lists its commands, flags and choices.
function __warpline_offers
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    $program --complete $words "$word" 2>/dev/null | string match '*'
end
complete -c warpline -a '(__warpline_offers)'
complete -c warpline -f -n 'test (count (commandline -opc)) -gt 1; and __warpline_offers >/dev/null'
