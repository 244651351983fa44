#!/usr/bin/env bash
# store.sh TREE FOLDER: has the release that is built in TREE fill FOLDER, for test_releases.c.
# FOLDER starts with program.c, and with the scene and its inputs in stored/.
set -euo pipefail

tree=$(realpath "$1") folder=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$tree/build:$PATH

cp -r "$tree/lib/include" "$folder"
mkdir "$folder/printed"
cd "$folder/stored"

for table in loss layers paths; do
    thruwall trace scene.yaml --time 1 --table $table --format csv >../printed/$table.csv
done

thruwall golden add golden heard \
    --before 'render scene.yaml --source radio --listener desk --duration 2 -o wet.wav --open dry.wav' \
    -- measure dry.wav wet.wav

thruwall scan scene.yaml --source radio --grid x=1.5:2.5:1,y=2.5:3.5:1 \
    --vary doorways.front.door.angle_deg=0,90 --bake radio.soundmap
thruwall trace scene.yaml --source radio --listener desk --soundmap radio.soundmap --time 1 \
    --format csv >../printed/soundmap.csv

for shard in 1 2; do
    thruwall scan scene.yaml --vary time_s=0,1.5 --shard $shard/2 -o shard$shard.csv
done
thruwall merge shard1.csv shard2.csv -o "$scratch/merged.csv"
cp "$scratch/merged.csv" ../printed

# A scan records its progress after a batch of 256 rows, if a quarter of a second has passed. So
# this one is slow, and a limit on the size of files stops it in its second batch.
scan=(scan scene.yaml --source radio --diffraction btm --bands three --grid 'x=0.2:3.6:0.2,y=1:4:0.2')
thruwall "${scan[@]}" --format csv >../printed/resumed.csv
limit=$(head -n 260 ../printed/resumed.csv | wc -c)
prlimit --fsize="$limit" thruwall "${scan[@]}" --jobs 1 -o resumed.csv || true
grep -q '"cases_done": 256,' resumed.csv.part.json

# A record names its inputs by absolute paths, but only their checksums are compared.
sed -i "s|\"$PWD/|\"/project/|" ./*.json

cc -D_GNU_SOURCE -I../include ../program.c -L"$tree/build" -lthruwall -lm -o "$scratch/program"
LD_LIBRARY_PATH=$tree/build "$scratch/program" >../printed/program.csv
