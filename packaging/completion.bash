# shellcheck shell=bash
# Completion for sparsec and sparsec-plot. Where nothing is offered, bash completes file names.

# _sparsec_flags COMMAND...: the long flags in its help.
_sparsec_flags() { "$@" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u; }

_sparsec() {
  local program=${1/#\~/$HOME} word=$2 before=$3 command=${COMP_WORDS[1]} offers=""
  if ((COMP_CWORD == 1)); then
    offers="run solve check info convert --help --version"
  elif [[ $word == -* ]]; then
    offers=$(_sparsec_flags "$program" "$command")
  else
    case $before in
      --method) offers="auto cg minres bicgstab gmres direct" ;;
      --preconditioner) offers="auto none jacobi point-block-jacobi ilu0 amg" ;;
      --to) offers="gadget-hdf5 tipsy table csv matrix-market hdf5 petsc rutherford-boeing numbers" ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}

_sparsec_plot() {
  COMPREPLY=()
  [[ $2 == -* ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$(_sparsec_flags "${1/#\~/$HOME}")" -- "$2")
}

complete -o default -F _sparsec sparsec
complete -o dirnames -F _sparsec_plot sparsec-plot
