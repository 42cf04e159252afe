package manifest

// Input is read twice, and opening a small file costs a good part of what judging it does. So small files are
// remembered, up to a fixed amount in all.
const (
	smallFileBytes  = 16 << 10
	rememberedBytes = 12 << 20
)

// read calls yield with each chunk until it returns false.
func (s *Source) read(yield func(*Chunk) bool) error {
	if s.chunks != nil {
		for _, chunk := range s.chunks {
			if !yield(chunk) {
				break
			}
		}
		return nil
	}
	var chunks []*Chunk
	size, more := 0, true
	err := s.split(func(chunk *Chunk) bool {
		if size += len(chunk.Raw); size <= smallFileBytes {
			chunks = append(chunks, chunk)
		}
		more = yield(chunk)
		return more
	})
	if err == nil && more && size <= smallFileBytes && s.room != nil && s.room.Add(-int64(size)) >= 0 {
		s.chunks = chunks
	}
	return err
}
