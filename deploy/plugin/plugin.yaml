# The format of Helm 3, which Helm 4 reads too. From a clone, the binary comes from PATH; deploy/package.sh
# makes a plugin that has its own.
name: logbook
version: "0.2.0"
usage: Read the history of releases, and find values that an upgrade lost
description: Keeps every Helm revision, and pages when an upgrade loses values by accident.
command: helm-logbook
