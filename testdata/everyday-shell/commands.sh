#!/bin/bash
set -euo pipefail # stop early

name=queue port="${PORT:-8080}" empty=
url+="http://$name:$port/health"

export PATH=/opt/bin:$PATH HOME
local -r reply=$(curl -sS "$url") count=0
declare -a seen
export $(cat /etc/settings | xargs)

flags=(-s --max-time 5 "$@")
flags+=(
  -H 'Accept: */*' # any
  `extra_flags`
)

curl -fsS \
  -X PATCH -d "{\"role\": \"$(role_of "$name")\"}" \
  "$url" > /dev/null 2>&1 || exit 1

LANG=C sort < names >> sorted 2> errors &
wait $! && echo $'done\n' >&2; exit

! pgrep -f worker | grep -v $$ |
  wc -l && sleep $((count * 2 + 1)) ||
  return 3

source /opt/lib.sh &> /dev/null; eval "$hook"
read -r first rest <<< "${reply%%,*}"

mkdir -p /data/{logs,state}
find . -name \*.tmp -exec rm {} \;
diff <(sort a) <(sort b) >(cat)

cat <<EOF | kubectl apply -f -
name: $(hostname)-${port}
EOF
echo applied

tee config <<-'END' > /dev/null
	cost: $5
	END

token="$(< "$account/token")"; < /dev/urandom head -c 8
"${client[@]}" status; ${HOME}/bin/run
export node_${index}_role=primary "$pair"
