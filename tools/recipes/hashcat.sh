# hashcat, from Debian 12. Away from /usr/bin, it looks for its files beside itself.
mkdir "$prefix"
(cd "$prefix" && apt-get -qq download 'hashcat=6.2.6*' 'hashcat-data=6.2.6*' libminizip1 libxxhash0)
for package in "$prefix"/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
rm "$prefix"/*.deb
mv "$prefix/usr/bin/hashcat" "$prefix/usr/share/hashcat"
