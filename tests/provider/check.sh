#!/usr/bin/env bash
# Lints and type-checks the tests' OpenID provider. Needs npm.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cp "$here/package.json" "$here/provider.ts" "$work"
cd "$work"
npm install --prefix . --silent --ignore-scripts @types/oidc-provider@9.13.1 oxlint@1.16.0 typescript@5.9.3
node_modules/.bin/oxlint --deny-warnings provider.ts
node_modules/.bin/tsc --strict --noEmit --skipLibCheck --module nodenext provider.ts
