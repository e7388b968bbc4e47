#!/bin/sh
# Makes this folder's files with ffmpeg: the first two seconds of the English sample in each container.
cd "$(dirname "$0")" || exit
sound() { name=$1; shift; ffmpeg -v error -y -t 2 -i ../../../sample_assets/english.wav "$@" -bitexact "line.$name"; }
movie() { name=$1; picture=$2; shift 2; sound "$name" -f lavfi -i "$picture:r=25:d=2" "$@"; }
black=color=black:32x32

sound aac -b:a 24k
sound ac3 -ar 32000 -b:a 32k
sound aiff -ar 8000 -c:a pcm_s8
sound eac3 -ar 32000 -b:a 32k
sound m4a -b:a 24k
sound mka -c:a libopus -b:a 16k
sound mp2 -b:a 32k
sound opus -b:a 16k
sound wma -b:a 32k
movie avi $black -c:a mp3 -b:a 24k
movie dv color=black:720x576 -af aresample=48000,aformat=u8,aformat=s16 -ac 2 -pix_fmt yuv420p
movie flv $black -ar 22050 -b:a 24k
movie m2ts $black -c:a ac3 -ar 32000 -b:a 32k
movie mkv $black -c:a aac -b:a 24k
movie mov $black -b:a 24k
movie mp4 $black -b:a 24k
movie mpg testsrc=s=160x120 -b:a 32k  # Blender misjudges the length of a picture that is too small or still
movie mxf $black -af aresample=48000,aformat=u8,aformat=s16
movie ogv $black -q:a 0
movie ts $black -b:a 32k
movie vob smptebars=s=160x120 -ar 48000 -c:a ac3 -b:a 32k -g 50
movie webm $black -b:a 16k
movie wmv $black -b:a 32k
xz -f line.dv line.mxf
