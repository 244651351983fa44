# One, two and four sheets of 12 mm plywood. Sheets that touch are one layer, and each doubling of
# plywood's thickness adds 2 dB: far less than the same sheets would lose with air between them.
#
#   thruwall check plywood
#   thruwall trace plywood --table layers
thruwall: 1

sources:
  - {name: speaker, position: [0, 0, 1.2]}

solids:
  - {name: west,    material: plywood_12mm, box: {min: [-1.512, -0.6, 0], max: [-1.5, 0.6, 2.4]}}

  - {name: north_1, material: plywood_12mm, box: {min: [-0.6, 1.5, 0],   max: [0.6, 1.512, 2.4]}}
  - {name: north_2, material: plywood_12mm, box: {min: [-0.6, 1.512, 0], max: [0.6, 1.524, 2.4]}}

  - {name: east_1,  material: plywood_12mm, box: {min: [1.5, -0.6, 0],   max: [1.512, 0.6, 2.4]}}
  - {name: east_2,  material: plywood_12mm, box: {min: [1.512, -0.6, 0], max: [1.524, 0.6, 2.4]}}
  - {name: east_3,  material: plywood_12mm, box: {min: [1.524, -0.6, 0], max: [1.536, 0.6, 2.4]}}
  - {name: east_4,  material: plywood_12mm, box: {min: [1.536, -0.6, 0], max: [1.548, 0.6, 2.4]}}

listeners:
  - {name: one_sheet, position: [-2.5, 0, 1.2], placard: plywood_12mm}
  - name: two_sheets
    position: [0, 2.5, 1.2]
    placard: {125: 12, 250: 17, 500: 19, 1000: 21, 2000: 22, 4000: 28}
  - name: four_sheets
    position: [2.5, 0, 1.2]
    placard: {125: 14, 250: 19, 500: 21, 1000: 23, 2000: 24, 4000: 30}
