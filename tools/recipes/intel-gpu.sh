# Intel's GPU driver and compiler, the Level Zero loader and headers, and the C library that they need.
# Only Debian's testing suite has a recent set, and it keeps no old versions, so these cannot be pinned.
# The packages are unpacked, not installed, from the mirror that apt is already set up with.
# shellcheck source=/dev/null disable=SC2016
mirror=$(source /etc/os-release &&
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk -v release="$VERSION_CODENAME" '$2 == release && !found++ { print $1 }')
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
if [[ -z $mirror || ! -f $keyring ]]; then
    echo "intel-gpu needs a Debian system, or a container of one, whose apt has a Debian mirror"
    exit 1
fi

state=$prefix/apt
mkdir -p "$state"/{lists/partial,archives/partial,none}
touch "$state/status"
echo "deb [signed-by=$keyring] $mirror forky main" >"$state/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends libze-intel-gpu1 libigc2 libze1 libze-dev intel-ocloc
for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$prefix"
    dpkg-deb --show "$package" >>"$prefix/versions"
done
rm -r "$state"
grep -E '^(libze|libigc)' "$prefix/versions"
