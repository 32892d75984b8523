if [ -f /ready ]; then exit 0; elif test "$?" = 1; then :; else false; fi

if ! curl -f "$url"
then
  # no luck
  echo "down" >&2
fi > log

for attempt in {1..5} last "$extra"; do
  ping -c1 "$host" && break
done

while read -r line; do continue 1; done < list
until (cd /data && ls) ; do sleep 1; done &

case "$1" in
  start | "re start") run ;;
  -*|[0-9])
    shift
    ;;
  '') ;;
  *) usage
esac

report() {
  local status=$?
  return $status
}

function stop { kill -0 1; }
function on-exit() 
{
  trap - EXIT
}

check || { echo failed; exit 1; }
{ date; uptime; } 2>&1 | tee log

(( count++ )) || ((count > $limit))

[[ -z $a || ! -f "$b" && $c == x* ]] && [[ $code -ge 200 ]]

[[ ( $a != "b" ) && $reply =~ ^(ok|up)[0-9]+$ ]] || [[ $flag ]]

@test "it answers" {
  run curl "$url"
}

for ((i = 0; i < ${#hosts[@]}; i++)); do :; done
for (( ; n<=$max ; )) do n=1; done
