#!/usr/bin/env bash
# Type-checks the dashboards, or those that are named, against Grafana's published types. Needs npm.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
(($#)) || set -- "$here"/../../dashboards/*.json
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cp "$here/schema.ts" "$work"
# As a literal, since TypeScript reports an unknown field only there.
for dashboard; do
  printf 'import type { Dashboard } from "./schema"; export const dashboard: Dashboard = %s;\n' "$(<"$dashboard")" \
    >"$work/$(basename "$dashboard").ts"
done

cd "$work"
npm install --prefix . --silent --ignore-scripts @grafana/grafana-foundation-sdk@0.0.21 typescript@5.9.3
node_modules/.bin/tsc --strict --noEmit --skipLibCheck --module preserve ./*.ts
