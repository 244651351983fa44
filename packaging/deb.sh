#!/bin/sh
# deb.sh ROOT VERSION FOLDER makes a Debian package in FOLDER of what `make install` put in ROOT.
# Files are dated by SOURCE_DATE_EPOCH. DEBFULLNAME and DEBEMAIL name the maintainer.
set -eu
umask 022

root=$(realpath "$1") version=$2 folder=$(realpath "$3")
maintainer="${DEBFULLNAME:-The thruwall contributors} <${DEBEMAIL:-thruwall@example.invalid}>"
architecture=$(dpkg --print-architecture)
cd "$root"

library=$(find usr/lib -type f -name 'libthruwall.so.*')
strip --strip-unneeded -R .comment -R .note usr/bin/thruwall "$library"
strip --strip-debug -D -R .comment "${library%.so.*}.a"
gzip -9n usr/share/man/man1/thruwall.1
gzip -9n >usr/share/doc/thruwall/changelog.gz <<END
thruwall ($version) unstable; urgency=medium

  * Version $version.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END
mkdir -p DEBIAN usr/share/lintian/overrides
cat >usr/share/lintian/overrides/thruwall <<END
# One package holds the command, the library and its development files.
thruwall: package-name-doesnt-match-sonames
thruwall: link-to-shared-library-in-wrong-package
# The manual links to it.
thruwall: extra-license-file
END

# dpkg-shlibdeps will run only beside a debian/control.
mkdir debian
echo 'Source: thruwall' >debian/control
depends=$(dpkg-shlibdeps -O "$root/usr/bin/thruwall" "$root/$library")
rm -r debian

cat >DEBIAN/control <<END
Package: thruwall
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: gnuplot-nox | gnuplot, fonts-dejavu-core, xlsx2csv
Suggests: pkg-config
Section: sound
Priority: optional
Description: predict, render and measure how walls and doors sound
 thruwall traces rays through the solids of a scene, renders dry audio through
 the filters that a listener would hear, measures that audio, and judges it
 against a lab's figures. It also measures and rates recordings from anywhere.
 .
 This package holds the command, the C library with its headers, and the manual.
END
soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
echo "libthruwall ${soname##*.} thruwall (>= $version)" >DEBIAN/shlibs
echo 'activate-noawait ldconfig' >DEBIAN/triggers
find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums
chmod -R u+w,go-w,a+rX,g-s .
dpkg-deb --root-owner-group --build . "$folder/thruwall_${version}_$architecture.deb"
