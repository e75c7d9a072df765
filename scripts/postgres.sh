#!/usr/bin/env bash
# A throwaway Postgres cluster on loopback, for tests and benchmarks.
#
#   export PG_URL=$(scripts/postgres.sh start)
#   scripts/postgres.sh crash    # stops it without a checkpoint and starts it again
#   scripts/postgres.sh stop     # also deletes its data
#
# PG_DIR names the cluster's folder, so that several can run at once. PG_BIN names the folder of initdb.
# Without PG_URL the tests use PGlite. The test of pgvector runs if PGVECTOR_BIN names such a folder that has it.
set -euo pipefail

dir=${PG_DIR:-${TMPDIR:-/tmp}/agent-docs-postgres}
bin=${PG_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)}
if [ ! -x "$bin/initdb" ]; then
  echo "No Postgres in $bin. Install Debian's postgresql package, or set PG_BIN." >&2
  exit 1
fi

# Postgres refuses to run as root.
run() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}
control() { run "$bin/pg_ctl" --pgdata "$dir/data" --log "$dir/log" --silent --wait "$@" >&2; }
running() { control status >/dev/null 2>&1; }

create() {
  mkdir -p "$dir"
  if [ "$(id -u)" = 0 ]; then chown postgres "$dir"; fi
  # A linguistic collation, as most real databases have, so that tests catch an order that depends on it.
  run "$bin/initdb" --pgdata "$dir/data" --username postgres --auth trust --encoding UTF8 --no-sync \
    --locale C.UTF-8 --locale-provider icu --icu-locale en >/dev/null
  node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })' >"$dir/port"
  printf '%s\n' "listen_addresses = '127.0.0.1'" "port = $(cat "$dir/port")" "unix_socket_directories = ''" \
    >>"$dir/data/postgresql.conf"
}

case ${1:-} in
start)
  [ -f "$dir/port" ] || create
  running || control start
  echo "postgres://postgres@127.0.0.1:$(cat "$dir/port")/postgres"
  ;;
crash) control restart --mode immediate ;;
stop)
  if running; then control stop --mode immediate; fi
  if [ -f "$dir/port" ]; then
    rm -r "$dir/data" "$dir/log" "$dir/port"
    rmdir "$dir"
  fi
  ;;
*)
  echo "Usage: $0 start|crash|stop" >&2
  exit 2
  ;;
esac
