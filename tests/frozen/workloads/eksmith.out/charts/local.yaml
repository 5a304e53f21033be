vpc: ${network.Vpc}
