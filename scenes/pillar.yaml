# A concrete pillar, 0.6 m square, in free field. It is tall enough that sound passes only round its
# sides. The bass hardly notices it, and straight behind it the two sides' sound adds in phase.
#
#   thruwall wave pillar --grid x=-2.5:3.5:0.1,y=-2:2:0.1 --plot pillar.png
#   thruwall compare models pillar --reference wave --table ranking
thruwall: 1
solids:
  - {name: pillar, material: concrete_200mm, thickness: reference,
     box: {min: [0, -0.3, -50], max: [0.6, 0.3, 50]}}
sources:
  - {name: talker, position: [-2, 0, 1.5]}
listeners:
  - {name: behind, position: [2.5, 0, 1.6], yaw_deg: 180}
  - {name: close,  position: [1, 0.15, 1.6], yaw_deg: 180}
  - {name: lit,    position: [2.5, -1.5, 1.6], yaw_deg: 180}
