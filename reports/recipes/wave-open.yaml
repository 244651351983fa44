# A rigid floor, which --set solids.floor=null takes away.
thruwall: 1
materials: [{name: rigid, loss_db: 100, absorption: 0}]
solids: [{name: floor, material: rigid, box: {min: [-50, -50, -0.3], max: [50, 50, 0]}}]
sources: [{name: source, position: [0, 0, 1.3]}]
listeners: [{name: listener, position: [3, 0, 1.6]}]
