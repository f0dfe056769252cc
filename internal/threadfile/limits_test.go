package threadfile

func init() { large, comfortable, spared = 3<<20, 2<<20, 1<<20 }
